version: "2"
run:
  timeout: 40m
linters:
  default: standard
  enable:
  - bodyclose
  - depguard
  - errorlint
  - exhaustive
  - funlen
  - gocognit
  - gocritic
  - misspell
  - nilerr
  - nolintlint
  - revive
  - testifylint
  - unconvert
  - unparam
  - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    funlen: {lines: 70, statements: 45}
    gocognit: {min-complexity: 22}
    nolintlint: {require-explanation: true, require-specific: true}
    depguard:
      rules:
        drivers:
          files: ["$all", "!**/internal/engine/**", "!**/test/**", "!**/hack/**"]
          deny:
          - {pkg: github.com/jackc/pgx, desc: only internal/engine talks to a database}
          - {pkg: github.com/go-sql-driver, desc: only internal/engine talks to a database}
          - {pkg: github.com/valkey-io, desc: only internal/engine talks to a database}
          - {pkg: go.mongodb.org, desc: only internal/engine talks to a database}
        registry:
          files: ["**/pkg/registry/**", "**/internal/admission/**"]
          deny:
          - {pkg: github.com/ballast-db/ballast/pkg/controller, desc: the registry and the controllers never import each other}
          - {pkg: github.com/ballast-db/ballast/internal/engine, desc: the server knows no engine}
        controller:
          files: ["**/pkg/controller/**"]
          deny:
          - {pkg: github.com/ballast-db/ballast/pkg/registry, desc: the registry and the controllers never import each other}
          - {pkg: github.com/ballast-db/ballast/internal/engine, desc: the server knows no engine}
        pure:
          files: ["**/internal/plan/**", "**/internal/forecast/**", "**/internal/render/**", "**/internal/failover/**"]
          deny:
          - {pkg: k8s.io/client-go, desc: decisions are pure}
          - {pkg: net/http, desc: decisions are pure}
          - {pkg: github.com/ballast-db/ballast/pkg/generated, desc: decisions are pure}
          - {pkg: github.com/ballast-db/ballast/internal/observe, desc: decisions are pure}
          - {pkg: github.com/ballast-db/ballast/internal/site, desc: decisions are pure}
        agent:
          files: ["**/cmd/ballast-agent/**", "**/internal/agent/**", "**/internal/engine/**", "**/internal/wire/**", "**/internal/failover/**", "**/internal/pki/**",
            "**/internal/accounts/**", "**/internal/lifecycle/**", "**/internal/statement/**", "**/internal/backup/**"]
          deny:
          - {pkg: k8s.io, desc: the agent links no server code}
          - {pkg: github.com/ballast-db/ballast/pkg, desc: the agent links no server code}
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
    - {path: _test\.go, linters: [funlen]} # tables of cases
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ballast-db/ballast]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
