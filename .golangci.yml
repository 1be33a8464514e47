version: "2"

run:
  tests: true
  build-tags: [e2e]
  allow-serial-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        engine:
          files: ["**/engine/**", "!**/engine/cli/**", "!**/engine/job/**", "!**/engine/resource/**"]
          deny:
            - {pkg: k8s.io, desc: engine libraries import nothing from Kubernetes}
            - {pkg: sigs.k8s.io, desc: engine libraries import nothing from Kubernetes}
            - {pkg: kindred.dev/kindred/api, desc: engine libraries import nothing from Kubernetes}
        serving:
          files: ["**/engine/{server,recommend,predict,revision,live,model,blend,events,filter}/*.go", "**/engine/catalog/*.go", "!$test"]
          deny:
            - {pkg: kindred.dev/kindred/engine/dataset, desc: serving reads no data set}
            - {pkg: kindred.dev/kindred/engine/catalog/catalogfile, desc: serving reads no data set}
            - {pkg: kindred.dev/kindred/engine/evaluate, desc: serving and storage need only the results in package quality}
        operator:
          files: ["**/controllers/**", "!$test"]
          deny:
            - {pkg: github.com/minio/minio-go, desc: the operator never dials a bucket}
    gocognit:
      min-complexity: 35
    misspell:
      ignore-rules: [producto]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,*testing.B,testing.TB"}]
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnConstants, disableChecksOnMethods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocognit, unparam]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
