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
        - { pattern: '^time\.(Now|Since|Until)$', msg: "the clock is passed in" }
        - { pattern: '^history\.(Read|ReadUntil|Records|RegressedRuns|Append)$', msg: "publish and the cockpit open the history" }
        - { pattern: '^analyzer\.(Analyze|AnalyzeAll|OpenEvals|DecideReadiness)$', msg: "reporters are given a Result" }
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        rules-read-nothing:
          files: ["**/evals/**", "**/rules/*.go", "**/sources/*.go", "!$test"]
          deny:
            - { pkg: os, desc: "only sources read" }
            - { pkg: io/fs, desc: "only sources read" }
            - { pkg: net/http, desc: "only sources read" }
            - { pkg: github.com/Azure, desc: "only sources read" }
            - { pkg: io/ioutil, desc: "only sources read" }
            - { pkg: github.com/agentops/agentops/internal/files, desc: "only sources read" }
            - { pkg: github.com/agentops/agentops/internal/checkout, desc: "only sources read" }
            - { pkg: github.com/agentops/agentops/sources/, desc: "only sources read" }
            - { pkg: github.com/agentops/agentops/guard, desc: "only sources read" }
        reporters-only-format:
          files: ["**/reporters/**", "!$test"]
          deny:
            - { pkg: os, desc: "publish writes what reporters return" }
            - { pkg: io/ioutil, desc: "reporters read and write nothing" }
            - { pkg: net/http, desc: "the cockpit serves what reporters return" }
            - { pkg: github.com/agentops/agentops/internal/files, desc: "reporters read and write nothing" }
            - { pkg: github.com/agentops/agentops/internal/checkout, desc: "reporters read nothing" }
            - { pkg: github.com/agentops/agentops/sources/, desc: "reporters see signals, never a reader" }
            - { pkg: github.com/agentops/agentops/guard, desc: "reporters know guard only by its findings" }
        guard-has-one-face:
          list-mode: lax
          files: ["**/cockpit/*.go", "**/sources/receipts/*.go", "**/analyzer/*.go", "!$test"]
          allow: [github.com/agentops/agentops/guard/inspect]
          deny:
            - { pkg: github.com/agentops/agentops/guard, desc: "Doctor and the cockpit see guard through guard/inspect" }
        fakes-stay-in-tests:
          files: ["!$test", "!**/internal/fakeazure/**"]
          deny:
            - { pkg: github.com/agentops/agentops/internal/fakeazure, desc: "not linked into the binary" }
            - { pkg: pgregory.net/rapid, desc: "its licence keeps it in tests" }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path-except: '^(rules|reporters)/' }
      - { linters: [forbidigo], path: '_test\.go$' }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/agentops/agentops]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
