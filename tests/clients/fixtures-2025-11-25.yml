# Each of these asks for one of the suite's own test_* tools, test_* prompts or test:// resources,
# which racelog does not have.
server:
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - resources-read-binary
  - resources-read-text
  - resources-subscribe
  - resources-templates-read
  - resources-unsubscribe
  - tools-call-audio
  - tools-call-elicitation
  - tools-call-embedded-resource
  - tools-call-error
  - tools-call-image
  - tools-call-mixed-content
  - tools-call-sampling
  - tools-call-simple-text
  - tools-call-with-logging
  - tools-call-with-progress
