// What the scripts share. Names reach the page as text nodes only, so they stay text.
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const dataOf = (root) => JSON.parse(root.querySelector("script").textContent);
const range = (length) => Array.from({ length }, (_, i) => i);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const explorers = []; // as they start, for tables to lead to

// A sandbox, such as MLflow's preview, can neither save a file nor open one.
const isOnDisk = location.protocol === "file:";
const isFramed = top !== self;
const isSandboxed = origin === "null" && (isFramed || !isOnDisk);
document.body.classList.toggle("sandboxed", isSandboxed);

function save(name, content) {
  make("a", { href: URL.createObjectURL(new Blob([content])), download: name }).click();
}

// A page on disk may not read another file, but can try it as a style for no medium.
function isBeside(href) {
  if (isSandboxed || !isOnDisk) return Promise.resolve(!isSandboxed && location.protocol.startsWith("http"));
  return new Promise((resolve) => {
    const answers = { onload: () => resolve(true), onerror: () => resolve(false) };
    document.head.append(make("link", { rel: "stylesheet", media: "not all", href, ...answers }));
  });
}

// One file answers for its kind, since a sweep has a report for each of many jobs.
const kindsBeside = {};
async function linkIfBeside(link) {
  const href = link.dataset.beside;
  if (await (kindsBeside[href.split("/").pop()] ??= isBeside(href))) link.href = href;
}

const linksBeside = () => document.querySelectorAll("[data-beside]");
linksBeside().forEach(linkIfBeside);
// A PDF would keep them, as paths on this computer.
addEventListener("beforeprint", () => linksBeside().forEach((link) => link.removeAttribute("href")));
addEventListener("afterprint", () => linksBeside().forEach(linkIfBeside));
