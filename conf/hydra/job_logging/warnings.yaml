# Warnings go to the terminal, and nothing to a file. hydra.verbose=true shows more.
version: 1
formatters:
  named:
    format: "[%(name)s] %(message)s"
handlers:
  console:
    class: logging.StreamHandler
    formatter: named
    stream: ext://sys.stderr
root:
  level: WARNING
  handlers: [console]
disable_existing_loggers: false
