# Your own program, in any language (docs/guides/own-methods.md).
_target_: nia.infer.Command
command: ???  # a list of words with {input} and {output}
directed: ${default:}
timeout: ${default:}  # seconds for one fit
