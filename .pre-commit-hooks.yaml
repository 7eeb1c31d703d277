- id: gpudefs-guards
  name: gpudefs guards
  description: Find the code that breaks for some AMD GPU or ROCm release.
  entry: gpudefs guards
  language: python
  files: \.(hip|cu|cuh|cl|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|tpp|tcc)$
  # A header need not compile by itself, so the project is read whole. `args` name it.
  pass_filenames: false
  args: [.]
