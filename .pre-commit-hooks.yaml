- id: caseloom-fmt
  name: caseloom fmt
  entry: caseloom fmt
  language: python
  files: \.loom$
- id: caseloom-check
  name: caseloom check
  entry: caseloom check
  language: python
  files: \.loom$
