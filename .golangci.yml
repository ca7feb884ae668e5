version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - gochecknoinits
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
      tab-width: 4
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^evals\.Run\.(All)?Details$', msg: "it reads a file: the analyzer fetches details" }
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        rules-only-judge:
          files: ["**/evals/**", "**/rules/*.go", "**/sources/*.go", "!$test"]
          deny:
            - { pkg: os, desc: "sources read, rules judge" }
            - { pkg: io/fs, desc: "sources read, rules judge" }
            - { pkg: net/http, desc: "sources read, rules judge" }
            - { pkg: github.com/Azure, desc: "sources read, rules judge" }
        fakes-stay-in-tests:
          files: ["!$test", "!**/internal/fakeazure/**"]
          deny:
            - { pkg: github.com/agentops/agentops/internal/fakeazure, desc: "not linked into the binary" }
            - { pkg: pgregory.net/rapid, desc: "its licence keeps it in tests" }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path-except: '^(rules|reporters)/' }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/agentops/agentops]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
