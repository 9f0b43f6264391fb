version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    # The imports of docs/architecture.md. Tests may import anything.
    depguard:
      rules:
        sim:
          files: ["**/internal/sim/**", "!$test"]
          list-mode: lax
          allow: [makespanner/internal/sim, makespanner/internal/limits]
          deny:
            - {pkg: makespanner/, desc: "The engine knows nothing else of ours."}
            - {pkg: os, desc: "The engine has no I/O and no wall clock."}
            - {pkg: net, desc: "The engine has no I/O and no wall clock."}
            - {pkg: time, desc: "The engine has no I/O and no wall clock."}
        model:
          files: ["**/internal/bound/**", "**/internal/quantity/**", "**/internal/yamlwalk/**", "**/internal/policy/**", "!$test", "!**/yarntest/**"]
          list-mode: lax
          allow: [makespanner/internal/sim, makespanner/internal/limits, makespanner/internal/bound, makespanner/internal/quantity, makespanner/internal/yamlwalk, makespanner/internal/policy]
          deny:
            - {pkg: makespanner/, desc: "Bounds, policies and their helpers see only the model."}
        readers:
          files: ["**/internal/cluster/**", "**/internal/trace/**", "**/internal/generate/**", "**/internal/examples/**", "!$test"]
          list-mode: lax
          allow: [makespanner/internal/sim, makespanner/internal/limits, makespanner/internal/quantity, makespanner/internal/yamlwalk, makespanner/internal/cluster, makespanner/internal/trace, makespanner/internal/sheet/formula]
          deny:
            - {pkg: makespanner/, desc: "Readers and generators make workloads, and never run them."}
        audit:
          files: ["**/internal/analysis/**", "!$test"]
          list-mode: lax
          allow: [makespanner/internal/sim, makespanner/internal/limits, makespanner/internal/quantity, makespanner/internal/bound, makespanner/internal/cores]
          deny:
            - {pkg: makespanner/, desc: "The audit shares no code with the policies."}
        results:
          files: ["**/internal/explain/**", "**/internal/spec/**", "**/internal/experiment/**", "**/internal/sheet/**", "**/internal/stats/**", "**/internal/monitor/**", "**/internal/chart/**", "**/internal/protocol/**", "!$test"]
          deny:
            - {pkg: makespanner/internal/store, desc: "What describes or draws results does not fetch them."}
            - {pkg: makespanner/internal/runner, desc: "What describes or draws results does not fetch them."}
        storage:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - {pkg: makespanner/internal/runner, desc: "The store only keeps things."}
            - {pkg: makespanner/internal/chart, desc: "The store only keeps things."}
        running:
          files: ["**/internal/runner/**", "**/internal/fleet/**", "!$test"]
          deny:
            - {pkg: makespanner/internal/chart, desc: "Running does not draw."}
            - {pkg: makespanner/internal/figures, desc: "Running does not draw."}
            - {pkg: makespanner/internal/bundle, desc: "Running does not draw."}
        sql:
          files: ["$all", "!$test", "!**/internal/store/**"]
          deny:
            - {pkg: database/sql, desc: "All SQL is in the store."}
            - {pkg: github.com/mattn/go-sqlite3, desc: "All SQL is in the store."}
        nats:
          files: ["$all", "!$test", "!**/internal/fleet/**"]
          deny:
            - {pkg: github.com/nats-io, desc: "Only the fleet speaks to NATS."}
        echo:
          files: ["$all", "!$test", "!**/internal/server/**"]
          deny:
            - {pkg: github.com/labstack/echo, desc: "Handlers are in the server."}
        wiring:
          files: ["$all", "!$test", "!**/internal/cli/**", "!**/internal/browsertest/**", "!**/cmd/**"]
          deny:
            - {pkg: makespanner/internal/cli, desc: "Only the command line wires these in."}
            - {pkg: makespanner/internal/server, desc: "Only the command line wires these in."}
            - {pkg: makespanner/internal/bench, desc: "Only the command line wires these in."}
            - {pkg: makespanner/internal/protocol, desc: "Only the command line wires these in."}
        programs:
          files: ["$all", "!$test", "!**/internal/protocol/**", "!**/internal/bench/**", "!**/internal/browsertest/**", "!**/internal/sharedtest/**"]
          deny:
            - {pkg: os/exec, desc: "The dashboard starts no program."}
formatters:
  enable: [gofmt]
run:
  allow-parallel-runners: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
