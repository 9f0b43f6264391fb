openapi: 3.1.0
info:
  title: Makespanner
  version: "1"
  description: >-
    Upload workload traces, run scheduling policies on them, and fetch the results.
    Times are seconds on the trace's own clock, and amounts are cores, MiB or GPUs. A figure that is undefined is null.
  license: {name: MIT, identifier: MIT}
servers:
  - {url: ../v1, description: The server that sent this file}
  - {url: "http://127.0.0.1:8080/api/v1", description: The default address}
# Only a server on loopback may have no token.
security: [{}, {token: []}]

paths:
  /traces:
    get:
      operationId: listTraces
      tags: [Traces]
      summary: List the traces, newest first
      responses:
        "200":
          description: The traces
          content:
            application/json:
              schema:
                type: object
                properties:
                  traces: {type: array, items: {$ref: "#/components/schemas/Trace"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addTrace
      tags: [Traces]
      summary: Upload a trace
      description: It answers once the trace is read. The same content, read the same way, gives the same trace.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                format: {type: string, description: "Left out, it is recognised by content."}
                strict: {type: boolean, description: Refuse the trace if any row is skipped.}
                mapping: {type: string, description: "The columns of a table of no known format, in JSON or YAML."}
                file: {type: array, items: {type: string, format: binary}, description: Several files are one trace.}
      responses:
        "200": {$ref: "#/components/responses/Trace"}
        default: {$ref: "#/components/responses/Error"}
  /traces/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getTrace
      tags: [Traces]
      summary: Get a trace
      responses:
        "200": {$ref: "#/components/responses/Trace"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteTrace
      tags: [Traces]
      summary: Delete a trace with its runs
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /runs:
    get:
      operationId: listRuns
      tags: [Runs]
      summary: List runs, newest first
      parameters:
        - {name: trace, in: query, schema: {type: integer}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: tag, in: query, schema: {type: string}}
        - {name: search, in: query, schema: {type: string}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, default: 1000}, description: 0 gives all.}
      responses:
        "200":
          description: A page of runs, and how many match
          content:
            application/json:
              schema:
                type: object
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  total: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startRun
      tags: [Runs]
      summary: Queue a run
      description: If a run with an equal spec exists, it is the answer. One that had failed, been cancelled or lost its result file is queued again.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRun
      tags: [Runs]
      summary: Get a run
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRun
      tags: [Runs]
      summary: Delete a run
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: cancelRun
      tags: [Runs]
      summary: Cancel a run, and wait until it has stopped
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/again:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: runAgain
      tags: [Runs]
      summary: Queue a run again if it failed, was cancelled or is damaged
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /schedules:
    post:
      operationId: addSchedule
      tags: [Runs]
      summary: Audit another tool's schedule, and keep it as a run
      description: A schedule that fails the audit gives status 400, with `violations`.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [trace, file]
              properties:
                trace: {type: integer}
                cluster: {$ref: "#/components/schemas/Groups"}
                name: {type: string}
                job: {type: string}
                each_job: {type: boolean}
                ties: {$ref: "#/components/schemas/Ties"}
                overrun: {$ref: "#/components/schemas/Overrun"}
                restart: {type: string, description: As the flag of `makespanner check`.}
                file: {type: string, format: binary, description: It must be the last field.}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/usage.csv:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getUsageCSV
      tags: [Downloads]
      summary: Usage at each step
      responses:
        "200": {description: The file, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/usage.xlsx:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getUsageExcel
      tags: [Downloads]
      summary: Usage at each step, for Excel
      responses:
        "200": {description: The file, content: {application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/schedule.csv:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getSchedule
      tags: [Downloads]
      summary: Every placement
      responses:
        "200": {description: The file, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/jobs.csv:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJobs
      tags: [Downloads]
      summary: Each job's metrics, for a run with each_job
      responses:
        "200": {description: The file, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/run.db:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getResultFile
      tags: [Downloads]
      summary: The result file, which is an SQLite database
      responses:
        "200": {description: The file, content: {application/vnd.sqlite3: {}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/options/{option}:
    parameters:
      - {$ref: "#/components/parameters/id"}
      - {name: option, in: path, required: true, schema: {type: string, examples: [config]}}
    get:
      operationId: getOptionFile
      tags: [Downloads]
      summary: The file that one of a run's options holds
      responses:
        "200": {description: The file, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/why:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: explainWait
      tags: [Explanations]
      summary: Why a run, or one job, waited
      parameters:
        - {name: job, in: query, schema: {type: string}, description: A job's name.}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, default: 1000}, description: "The most links of the chain, or jobs ahead."}
      responses:
        "200":
          description: The wait by cause
          content: {application/json: {schema: {$ref: "#/components/schemas/Wait"}}}
        default: {$ref: "#/components/responses/Error"}
  /differences:
    get:
      operationId: getDifferences
      tags: [Explanations]
      summary: What differs between two runs of one trace
      parameters:
        - {$ref: "#/components/parameters/baselineRun"}
        - {$ref: "#/components/parameters/otherRun"}
      responses:
        "200":
          description: The differences
          content: {application/json: {schema: {$ref: "#/components/schemas/Differences"}}}
        default: {$ref: "#/components/responses/Error"}
  /differences/jobs.csv:
    get:
      operationId: getChanges
      tags: [Explanations]
      summary: Each job's times in both runs
      parameters:
        - {$ref: "#/components/parameters/baselineRun"}
        - {$ref: "#/components/parameters/otherRun"}
      responses:
        "200": {description: The file, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /differences/gantt.{format}:
    parameters: [{$ref: "#/components/parameters/format"}]
    get:
      operationId: drawDifferences
      tags: [Explanations]
      summary: Both schedules on one axis
      parameters:
        - {$ref: "#/components/parameters/baselineRun"}
        - {$ref: "#/components/parameters/otherRun"}
        - {name: job, in: query, schema: {type: string}, description: A job to mark.}
        - {name: task, in: query, schema: {type: string}, description: One of its tasks.}
        - {$ref: "#/components/parameters/window"}
        - {$ref: "#/components/parameters/print"}
      responses:
        "200": {$ref: "#/components/responses/Figure"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/nodes:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: reportNodes
      tags: [Nodes]
      summary: The nodes at a time, in the form of YARN's API
      parameters:
        - {$ref: "#/components/parameters/report"}
      responses:
        "200": {$ref: "#/components/responses/NodeReport"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/nodes/{node}:
    parameters:
      - {$ref: "#/components/parameters/id"}
      - {name: node, in: path, required: true, schema: {type: string}}
    get:
      operationId: reportNode
      tags: [Nodes]
      summary: One node at a time, in the form of YARN's API
      parameters:
        - {$ref: "#/components/parameters/report"}
      responses:
        "200": {$ref: "#/components/responses/NodeReport"}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/monitor:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getMonitor
      tags: [Nodes]
      summary: What the node monitor shows
      parameters:
        - {$ref: "#/components/parameters/choice"}
        - {name: page, in: query, schema: {type: integer, minimum: 1}}
        - {name: history, in: query, schema: {type: integer, minimum: 10, maximum: 999, default: 60}, description: Refreshes to show.}
        - {name: refresh, in: query, schema: {type: integer, minimum: 500, maximum: 5000, default: 1000}, description: Milliseconds.}
        - {name: speed, in: query, schema: {type: number}, description: Simulated seconds a second.}
        - {name: reset, in: query, schema: {type: number}, description: Seconds since the first submit.}
        - {name: load, in: query, schema: {type: string, enum: ["off"]}}
        - {name: memory, in: query, schema: {type: string, enum: ["off"]}}
        - {name: network, in: query, schema: {type: string, enum: ["off"]}}
      responses:
        "200":
          description: One frame
          content: {application/json: {schema: {$ref: "#/components/schemas/Frame"}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/monitor/names:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listNodeNames
      tags: [Nodes]
      summary: The first 5,000 nodes' names
      parameters:
        - {$ref: "#/components/parameters/choice"}
      responses:
        "200":
          description: The names, and which are chosen
          content:
            application/json:
              schema:
                type: object
                properties:
                  nodes: {type: array, items: {type: object, properties: {name: {type: string}, chosen: {type: boolean}}}}
                  total: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/monitor/{name}.{format}:
    parameters:
      - {$ref: "#/components/parameters/id"}
      - {name: name, in: path, required: true, schema: {type: string, enum: [heatmap, allocation]}}
      - {$ref: "#/components/parameters/format"}
    get:
      operationId: drawNodes
      tags: [Nodes]
      summary: Draw a chart of the chosen nodes
      parameters:
        - {$ref: "#/components/parameters/choice"}
        - {name: resource, in: query, schema: {type: string, default: cpu}}
        - {name: measure, in: query, schema: {type: string, enum: [used]}, description: "Left out, what is allocated."}
        - {$ref: "#/components/parameters/window"}
        - {$ref: "#/components/parameters/print"}
      responses:
        "200": {$ref: "#/components/responses/Figure"}
        default: {$ref: "#/components/responses/Error"}
  /charts/{name}.{format}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, examples: [usage, wait, gantt, bars]}}
      - {$ref: "#/components/parameters/format"}
    get:
      operationId: drawChart
      tags: [Charts]
      summary: Draw a chart of runs, a trace or an experiment
      description: docs/charts.md lists the charts, and which parameters each takes.
      parameters:
        - {name: runs, in: query, schema: {type: string, examples: ["1,2,3"]}, description: Up to 50 ids.}
        - {name: trace, in: query, schema: {type: integer}}
        - {name: experiment, in: query, schema: {type: integer}}
        - {$ref: "#/components/parameters/metric"}
        - {name: baseline, in: query, schema: {type: string}, description: "A run's id or, in an experiment, a policy's label."}
        - {name: job, in: query, schema: {type: string}}
        - {name: queue, in: query, schema: {type: string}}
        - {name: label, in: query, schema: {type: string}}
        - {name: group, in: query, schema: {type: string}, description: "A factor of the experiment, or none."}
        - {name: x, in: query, schema: {type: string}, description: A factor.}
        - {name: y, in: query, schema: {type: string}, description: A factor.}
        - {name: versus, in: query, schema: {type: string}, description: The second metric of tradeoff.}
        - {name: scale, in: query, schema: {type: string, enum: [linear, log]}}
        - {$ref: "#/components/parameters/where"}
        - {$ref: "#/components/parameters/window"}
        - {$ref: "#/components/parameters/print"}
      responses:
        "200": {$ref: "#/components/responses/Figure"}
        default: {$ref: "#/components/responses/Error"}
  /experiments:
    get:
      operationId: listExperiments
      tags: [Experiments]
      summary: List the experiments
      responses:
        "200":
          description: The experiments
          content:
            application/json:
              schema:
                type: object
                properties:
                  experiments: {type: array, items: {$ref: "#/components/schemas/Experiment"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: startExperiment
      tags: [Experiments]
      summary: Start an experiment
      requestBody: {$ref: "#/components/requestBodies/Experiment"}
      responses:
        "200": {$ref: "#/components/responses/Experiment"}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getExperiment
      tags: [Experiments]
      summary: Get an experiment
      responses:
        "200": {$ref: "#/components/responses/Experiment"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: extendExperiment
      tags: [Experiments]
      summary: Change an experiment, keeping what is done
      requestBody: {$ref: "#/components/requestBodies/Experiment"}
      responses:
        "200": {$ref: "#/components/responses/Experiment"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteExperiment
      tags: [Experiments]
      summary: Delete an experiment, with the runs that nothing else needs
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: cancelExperiment
      tags: [Experiments]
      summary: Stop its runs
      responses:
        "200": {$ref: "#/components/responses/Experiment"}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/retry:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: retryExperiment
      tags: [Experiments]
      summary: Queue its failed and cancelled runs again
      responses:
        "200": {$ref: "#/components/responses/Experiment"}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/results:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listResults
      tags: [Experiments]
      summary: Each combination, with its run and summary
      parameters:
        - {$ref: "#/components/parameters/where"}
      responses:
        "200":
          description: The results
          content:
            application/json:
              schema:
                type: object
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Result"}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/experiment.yaml:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getExperimentFile
      tags: [Experiments]
      summary: Its file
      responses:
        "200": {description: The file, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/statistics:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStatistics
      tags: [Experiments]
      summary: Means, intervals and paired differences
      parameters:
        - {$ref: "#/components/parameters/metric"}
        - {$ref: "#/components/parameters/comparison"}
        - {$ref: "#/components/parameters/where"}
      responses:
        "200":
          description: The statistics
          content: {application/json: {schema: {$ref: "#/components/schemas/Statistics"}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/statistics.tex:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStatisticsLaTeX
      tags: [Experiments]
      summary: The statistics as a table in LaTeX
      parameters:
        - {$ref: "#/components/parameters/metric"}
        - {$ref: "#/components/parameters/comparison"}
        - {$ref: "#/components/parameters/where"}
      responses:
        "200": {description: The table, content: {application/x-tex: {}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/statistics.md:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStatisticsMarkdown
      tags: [Experiments]
      summary: The statistics as a table in Markdown
      parameters:
        - {$ref: "#/components/parameters/metric"}
        - {$ref: "#/components/parameters/comparison"}
        - {$ref: "#/components/parameters/where"}
      responses:
        "200": {description: The table, content: {text/markdown: {}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/statistics.csv:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStatisticsCSV
      tags: [Experiments]
      summary: The statistics as a table in CSV
      parameters:
        - {$ref: "#/components/parameters/metric"}
        - {$ref: "#/components/parameters/comparison"}
        - {$ref: "#/components/parameters/where"}
      responses:
        "200": {description: The table, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/statistics.xlsx:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStatisticsExcel
      tags: [Experiments]
      summary: The statistics as a table in Excel
      parameters:
        - {$ref: "#/components/parameters/metric"}
        - {$ref: "#/components/parameters/comparison"}
        - {$ref: "#/components/parameters/where"}
      responses:
        "200": {description: The table, content: {application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/statistics.parquet:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStatisticsParquet
      tags: [Experiments]
      summary: The statistics as a table in Parquet
      parameters:
        - {$ref: "#/components/parameters/metric"}
        - {$ref: "#/components/parameters/comparison"}
        - {$ref: "#/components/parameters/where"}
      responses:
        "200": {description: The table, content: {application/vnd.apache.parquet: {}}}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/charts/size.{format}:
    parameters:
      - {$ref: "#/components/parameters/id"}
      - {$ref: "#/components/parameters/format"}
    get:
      operationId: drawSizing
      tags: [Experiments]
      summary: Draw a search for a cluster's size
      parameters:
        - {$ref: "#/components/parameters/print"}
      responses:
        "200": {$ref: "#/components/responses/Figure"}
        default: {$ref: "#/components/responses/Error"}
  /experiments/{id}/bundle.zip:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getBundle
      tags: [Experiments]
      summary: A bundle that others can rerun
      parameters:
        - {name: traces, in: query, schema: {type: boolean, default: false}, description: Put the traces in it.}
      responses:
        "200": {description: The bundle, content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Error"}
  /bundles:
    post:
      operationId: importBundle
      tags: [Experiments]
      summary: Import a bundle as an experiment
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
      responses:
        "201":
          description: What was imported
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: {type: integer, description: The experiment's.}
                  runs: {type: integer}
                  other_engine: {type: integer, description: Runs that another version of the engine made.}
                  missing_traces:
                    type: [array, "null"]
                    items: {type: object, properties: {name: {type: string}, sha256: {type: string}, bytes: {type: integer}}}
        default: {$ref: "#/components/responses/Error"}
  /clusters:
    get:
      operationId: listClusters
      tags: [Clusters]
      summary: List the saved clusters, without their groups
      responses:
        "200":
          description: The clusters
          content:
            application/json:
              schema:
                type: object
                properties:
                  clusters: {type: array, items: {$ref: "#/components/schemas/SavedCluster"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addCluster
      tags: [Clusters]
      summary: Save a cluster
      requestBody: {$ref: "#/components/requestBodies/Cluster"}
      responses:
        "200": {$ref: "#/components/responses/SavedCluster"}
        default: {$ref: "#/components/responses/Error"}
  /clusters/import:
    post:
      operationId: importCluster
      tags: [Clusters]
      summary: Save a cluster from another tool's listing of nodes
      requestBody: {$ref: "#/components/requestBodies/FileOrText"}
      responses:
        "200": {$ref: "#/components/responses/SavedCluster"}
        default: {$ref: "#/components/responses/Error"}
  /clusters/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getCluster
      tags: [Clusters]
      summary: Get a saved cluster
      responses:
        "200": {$ref: "#/components/responses/SavedCluster"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: changeCluster
      tags: [Clusters]
      summary: Change the fields that are given
      requestBody: {$ref: "#/components/requestBodies/Cluster"}
      responses:
        "200": {$ref: "#/components/responses/SavedCluster"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteCluster
      tags: [Clusters]
      summary: Delete a saved cluster
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /clusters/{id}/cluster.yaml:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getClusterFile
      tags: [Clusters]
      summary: A saved cluster as a file
      responses:
        "200": {description: The file, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /policies:
    get:
      operationId: listPolicies
      tags: [Policies]
      summary: List the policies and their options
      responses:
        "200":
          description: The policies
          content:
            application/json:
              schema:
                type: object
                properties:
                  policies: {type: array, items: {$ref: "#/components/schemas/Policy"}}
        default: {$ref: "#/components/responses/Error"}
  /formulas:
    get:
      operationId: listFormulas
      tags: [Policies]
      summary: List the saved formulas
      responses:
        "200":
          description: The formulas, and the fields that one may use
          content:
            application/json:
              schema:
                type: object
                properties:
                  formulas: {type: array, items: {$ref: "#/components/schemas/Formula"}}
                  fields: {type: array, items: {type: object, properties: {name: {type: string}, help: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: saveFormula
      tags: [Policies]
      summary: Save a formula
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, score]
              properties:
                name: {type: string}
                score: {type: string}
                replace: {type: boolean, description: Replace another of this name.}
      responses:
        "200":
          description: The formula
          content: {application/json: {schema: {$ref: "#/components/schemas/Formula"}}}
        default: {$ref: "#/components/responses/Error"}
  /formulas/check:
    post:
      operationId: checkFormula
      tags: [Policies]
      summary: Find a formula's first fault
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [score]
              properties:
                score: {type: string}
      responses:
        "200":
          description: The fault, or null
          content:
            application/json:
              schema:
                type: object
                properties:
                  fault:
                    type: [object, "null"]
                    properties:
                      message: {type: string}
                      from: {type: integer, description: "In characters, from 0."}
                      to: {type: integer}
                      suggestion: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /formulas/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: deleteFormula
      tags: [Policies]
      summary: Delete a saved formula
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /configurations:
    get:
      operationId: listConfigurations
      tags: [Policies]
      summary: List the saved queue configurations
      responses:
        "200":
          description: The configurations
          content:
            application/json:
              schema:
                type: object
                properties:
                  configurations: {type: array, items: {$ref: "#/components/schemas/Configuration"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addConfiguration
      tags: [Policies]
      summary: Save a configuration
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                name: {type: string}
                kind: {type: string, description: "The option that it is for, unless it is a scheduler's XML."}
                file: {type: string, format: binary}
                text: {type: string, description: In place of a file.}
      responses:
        "200":
          description: The configuration
          content: {application/json: {schema: {$ref: "#/components/schemas/Configuration"}}}
        default: {$ref: "#/components/responses/Error"}
  /configurations/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: deleteConfiguration
      tags: [Policies]
      summary: Delete a saved configuration
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /configurations/{id}/file:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getConfigurationFile
      tags: [Policies]
      summary: A saved configuration as a file
      responses:
        "200": {description: The file, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /storage:
    get:
      operationId: getDiskUse
      tags: [Storage]
      summary: Measure the data folder
      responses:
        "200":
          description: Its bytes
          content: {application/json: {schema: {$ref: "#/components/schemas/DiskUse"}}}
        default: {$ref: "#/components/responses/Error"}
  /deletions:
    get:
      operationId: listDeletions
      tags: [Storage]
      summary: List the deletions that can be undone
      responses:
        "200":
          description: The deletions
          content:
            application/json:
              schema:
                type: object
                properties:
                  deletions: {type: array, items: {$ref: "#/components/schemas/Deletion"}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: purgeDeletions
      tags: [Storage]
      summary: Make every deletion final
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /deletions/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: purgeDeletion
      tags: [Storage]
      summary: Make a deletion final
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /deletions/{id}/restore:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: undoDeletion
      tags: [Storage]
      summary: Undo a deletion
      responses:
        "200":
          description: What came back
          content: {application/json: {schema: {$ref: "#/components/schemas/Deletion"}}}
        default: {$ref: "#/components/responses/Error"}
  /workers:
    get:
      operationId: listWorkers
      tags: [Server]
      summary: List the machines that take runs, the server's own first
      responses:
        "200":
          description: The workers
          content:
            application/json:
              schema:
                type: object
                properties:
                  workers: {type: array, items: {$ref: "#/components/schemas/Worker"}}
                  totals:
                    type: object
                    properties:
                      machines: {type: integer}
                      slots: {type: integer}
                      running: {type: integer}
                      queued: {type: integer}
                      done_last_minute: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /workers/secret:
    post:
      operationId: replaceSecret
      tags: [Server]
      summary: Write a new join file, and turn out every worker
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: getDescription
      tags: [Server]
      summary: This description
      responses:
        "200": {description: The description, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  # A query parameter that is an object stands for its properties, each a parameter of its own.
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
    format:
      name: format
      in: path
      required: true
      description: The forms of json and parts, which the dashboard uses, may change.
      schema: {type: string, enum: [svg, png, pdf, csv, json, parts]}
    baselineRun: {name: baseline, in: query, required: true, schema: {type: integer}}
    otherRun: {name: run, in: query, required: true, schema: {type: integer}}
    metric: {name: metric, in: query, schema: {type: string, examples: [mean_wait, utilization.cpu]}}
    comparison:
      name: comparison
      in: query
      schema:
        type: object
        properties:
          baseline: {type: string, description: A policy's label.}
          by: {type: string, description: "A factor to break the results down by, such as load."}
    where:
      name: where
      in: query
      description: Keeps one level of a factor. A policy's option is a factor too.
      schema:
        type: object
        additionalProperties: {type: string}
        properties:
          where.trace: {type: string}
          where.cluster: {type: string}
          where.load: {type: string}
          where.seed: {type: string}
    window:
      name: window
      in: query
      description: Seconds since the first submit.
      schema: {type: object, properties: {from: {type: number, minimum: 0}, to: {type: number, minimum: 0}}}
    print:
      name: print
      in: query
      description: Also takes name.1 for a series, and x.label, x.min, x.max and x.scale for an axis. See docs/export.md.
      schema:
        type: object
        additionalProperties: {type: string}
        properties:
          preset: {type: string, enum: [usenix, usenix-wide, acm, acm-wide, ieee, ieee-wide, slide]}
          width: {type: number, minimum: 60, maximum: 500, description: Millimetres.}
          height: {type: number, minimum: 30, maximum: 500, description: Millimetres.}
          font: {type: number, minimum: 5, maximum: 24, description: Points.}
          dpi: {type: integer, minimum: 72, maximum: 1200}
          title: {type: string, maxLength: 200}
          legend: {type: string, enum: [top, bottom, right, none]}
          grey: {type: string, enum: ["on", "off"]}
          note: {type: string, enum: ["on", "off"]}
    choice:
      name: choice
      in: query
      description: The time and the nodes to show.
      schema:
        type: object
        properties:
          at: {type: string, description: "Seconds since the first submit, or latest."}
          nodes: {type: string, description: "Names, or a host list such as n[1-4]."}
          job: {type: string}
          label: {type: string}
          rack: {type: string}
          state: {type: string}
    report:
      name: report
      in: query
      schema:
        type: object
        properties:
          at: {type: string, description: "A time, as `makespanner nodes` takes it. Left out, the run's latest state."}
          states: {type: string, examples: ["LOST,UNHEALTHY"]}
          format: {type: string, enum: [json, text]}
          all: {type: boolean, description: For text.}
          details: {type: boolean, description: For text.}

  requestBodies:
    Experiment:
      required: true
      description: An experiment file, as in docs/experiments.md. It names uploaded traces in place of paths.
      content:
        application/yaml: {example: {traces: [kth.swf], policies: [fcfs, easy], load: [1, 1.2]}}
    Cluster:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              name: {type: string}
              cluster: {$ref: "#/components/schemas/Groups"}
              yaml: {type: string, description: "The text of a cluster file, in place of cluster."}
    FileOrText:
      required: true
      content:
        multipart/form-data:
          schema: {type: object, properties: {name: {type: string}, file: {type: string, format: binary}, text: {type: string}}}

  responses:
    Error:
      description: What is wrong. docs/api.md lists the statuses.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Trace:
      description: The trace
      content: {application/json: {schema: {$ref: "#/components/schemas/Trace"}}}
    Run:
      description: The run
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Experiment:
      description: The experiment
      content: {application/json: {schema: {$ref: "#/components/schemas/Experiment"}}}
    SavedCluster:
      description: The cluster
      content: {application/json: {schema: {$ref: "#/components/schemas/SavedCluster"}}}
    Figure:
      description: The figure
      headers:
        Makespanner-Warning: {description: Why it may be hard to read in print., schema: {type: string}}
      content: {image/svg+xml: {}, image/png: {}, application/pdf: {}, text/csv: {}, application/json: {}}
    NodeReport:
      description: The report
      headers:
        Makespanner-At: {description: The time reported., schema: {type: number}}
        Makespanner-Measured-Cpu: {description: False if utilization only equals the allocation., schema: {type: boolean}}
        Makespanner-Measured-Memory: {description: The same for memory., schema: {type: boolean}}
      content:
        text/plain: {}
        application/json: {schema: {type: object, properties: {nodes: {type: object}, node: {type: object}}}}

  schemas:
    Status: {type: string, enum: [queued, running, done, failed, cancelled]}
    Ties: {type: string, enum: [together, one-by-one], default: together}
    Overrun: {type: string, enum: [cut, extend], default: cut}
    Names: {type: array, items: {type: string}}
    Groups: {type: array, items: {type: string, examples: ["nodes=4,cpu=96,memory=512GiB"]}}
    Texts: {type: object, additionalProperties: {type: string}}
    Amounts: {type: object, description: By resource., additionalProperties: {type: [number, "null"]}}
    Span: {type: [number, string], description: "Seconds, or text such as 30d."}
    Trim:
      type: object
      description: The first and last jobs, to leave out of the figures.
      properties: {warmup_percent: {type: number}, tail_percent: {type: number}}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
        field: {type: string, description: The part of the request that is wrong.}
        line: {type: integer, description: Of the uploaded file.}
        column: {type: string}
        violations: {type: array, items: {type: object, properties: {check: {type: string}, message: {type: string}}}}
        table:
          type: object
          description: The start of a file that needs a mapping.
          properties:
            columns: {$ref: "#/components/schemas/Names"}
            rows: {type: array, items: {$ref: "#/components/schemas/Names"}}
            suggested: {$ref: "#/components/schemas/Texts"}
    Trace:
      type: object
      required: [id, name, sha256, format, jobs, tasks, instances, edges, skipped, cpu_seconds]
      properties:
        id: {type: integer}
        name: {type: string}
        sha256: {type: string}
        bytes: {type: integer}
        created: {type: string, format: date-time}
        runs: {type: integer}
        reading: {type: object, properties: {format: {type: string}, mapping: {$ref: "#/components/schemas/Texts"}}}
        format: {type: string}
        jobs: {type: integer}
        tasks: {type: integer}
        instances: {type: integer}
        edges: {type: integer}
        skipped: {type: integer}
        cpu_seconds: {type: number}
        gpu_seconds: {type: number}
        zero_duration_tasks: {type: integer}
        recorded_starts: {type: integer}
        first_submit: {type: number}
        last_submit: {type: number}
        users: {type: integer}
        queues: {type: integer}
        demands: {type: array, items: {type: object}, description: "The resources that tasks ask for, each with its largest demand."}
        cluster: {$ref: "#/components/schemas/Cluster"}
        report: {$ref: "#/components/schemas/Report"}
    Report:
      type: object
      description: What a reader skipped or assumed.
      properties:
        records: {type: integer}
        skipped: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        assumed: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        notes: {$ref: "#/components/schemas/Names"}
    Finding:
      type: object
      properties:
        reason: {type: string}
        detail: {type: string}
        count: {type: integer}
        lines: {type: [array, "null"], items: {type: integer}, description: The first few.}
        file: {type: string, description: The member of an archive.}
    Cluster:
      type: object
      properties:
        groups: {type: [array, "null"], items: {$ref: "#/components/schemas/NodeGroup"}}
        bandwidth: {type: integer, description: Bytes a second.}
    NodeGroup:
      type: object
      required: [nodes, capacity]
      properties:
        nodes: {type: integer}
        capacity: {$ref: "#/components/schemas/Amounts"}
        speed: {type: number}
        labels: {$ref: "#/components/schemas/Names"}
        rack: {type: string}
        names: {$ref: "#/components/schemas/Names"}
        overhead: {type: object}
        idle_watts: {type: number}
        peak_watts: {type: number}
    SavedCluster:
      type: object
      required: [id, name, description, nodes]
      properties:
        id: {type: integer}
        name: {type: string}
        description: {type: string}
        nodes: {type: integer}
        racks: {type: integer}
        bandwidth: {type: integer, description: Bytes a second.}
        totals: {$ref: "#/components/schemas/Amounts"}
        updated: {type: string, format: date-time}
        format: {type: string}
        report: {$ref: "#/components/schemas/Report"}
        groups: {type: array, items: {$ref: "#/components/schemas/NodeGroup"}}
    RunRequest:
      type: object
      required: [trace, policy]
      additionalProperties: false
      properties:
        trace: {type: integer}
        policy: {type: string, description: "A name from /policies, or recorded."}
        cluster:
          description: Node groups, or a saved cluster's name or id. Left out, the trace's own or a proposed one.
          oneOf: [{$ref: "#/components/schemas/Groups"}, {type: string}, {type: integer}]
        options: {type: object, additionalProperties: {type: [string, number, boolean]}}
        seed: {type: integer, minimum: 0}
        ties: {$ref: "#/components/schemas/Ties"}
        overrun: {$ref: "#/components/schemas/Overrun"}
        job: {type: string, description: One job to run alone.}
        each_job: {type: boolean, description: Run every job alone.}
        trim: {$ref: "#/components/schemas/Trim"}
        transforms:
          type: object
          properties:
            from: {$ref: "#/components/schemas/Span"}
            to: {$ref: "#/components/schemas/Span"}
            first: {type: integer}
            sample: {type: [number, string]}
            users: {$ref: "#/components/schemas/Names"}
            queues: {$ref: "#/components/schemas/Names"}
            load: {type: number}
            at_once: {type: boolean}
            estimates: {type: string, enum: [exact, noisy]}
            noise: {type: number}
            jitter: {type: [number, string]}
            jitter_seed: {type: integer}
        churn:
          type: object
          properties:
            events: {type: string, examples: ["+2h,n1,lost"]}
            drain_timeout: {$ref: "#/components/schemas/Span"}
            mttf: {$ref: "#/components/schemas/Span"}
            mttr: {$ref: "#/components/schemas/Span"}
            fail_by: {type: string, enum: [node, rack]}
            checkpoint: {$ref: "#/components/schemas/Span"}
    Run:
      type: object
      required: [id, trace, policy, status, summary]
      properties:
        id: {type: integer}
        trace: {type: integer}
        policy: {type: string}
        cluster: {$ref: "#/components/schemas/Groups"}
        cluster_description: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        progress: {$ref: "#/components/schemas/Progress"}
        error: {type: string, description: Why it failed.}
        damaged: {type: boolean, description: "Its result file cannot be read. Lists of runs do not say."}
        summary: {$ref: "#/components/schemas/Summary"}
        spec: {$ref: "#/components/schemas/Spec"}
        tags: {type: [array, "null"], items: {type: string}}
        created: {type: string, format: date-time}
        started: {type: [string, "null"], format: date-time}
        finished: {type: [string, "null"], format: date-time}
        reused: {type: boolean, description: Only in the answer to a submission.}
        cluster_origin: {type: string, enum: [given, trace, jobs, proposed], description: Only in the answer to a submission.}
    Progress:
      type: object
      properties:
        stage: {type: string, enum: [waiting_for_memory, reading, simulating, storing]}
        done: {type: integer}
        total: {type: integer, description: 0 if unknown.}
        worker: {type: string}
        run: {type: integer, description: Only in a worker's list.}
    Spec:
      type: object
      description: Everything that fixes a run's result.
      required: [engine, trace, policy]
      properties:
        engine: {type: integer}
        trace: {type: string, description: The SHA-256 of its file.}
        format: {type: string}
        mapping: {$ref: "#/components/schemas/Texts"}
        transforms: {type: object}
        cluster: {$ref: "#/components/schemas/Cluster"}
        churn: {type: object}
        policy: {type: string}
        options: {$ref: "#/components/schemas/Texts"}
        schedule: {type: string, description: The SHA-256 of an uploaded schedule.}
        seed: {type: integer}
        ties: {$ref: "#/components/schemas/Ties"}
        overrun: {$ref: "#/components/schemas/Overrun"}
        job: {type: string}
        each_job: {type: boolean}
        trim: {$ref: "#/components/schemas/Trim"}
    Summary:
      type: [object, "null"]
      description: Null until the run is done. docs/metrics.md defines each figure.
      required: [policy, makespan, lower_bound, tasks, completed, cut, unschedulable, mean_jct, mean_wait, utilization, digest]
      properties:
        policy: {type: string}
        job: {type: string}
        makespan: {type: [number, "null"]}
        lower_bound: {type: [number, "null"]}
        bound_reason: {type: string}
        tasks: {type: integer}
        completed: {type: integer, description: Cut ones too.}
        cut: {type: integer}
        unschedulable: {type: integer}
        rejected: {type: integer}
        stranded: {type: integer}
        unschedulable_reasons:
          type: array
          items:
            type: object
            properties:
              reason: {type: string}
              tasks: {type: integer}
              example: {type: string}
              rejected: {type: boolean}
              stranded: {type: boolean}
        mean_jct: {type: [number, "null"]}
        p95_jct: {type: [number, "null"]}
        mean_wait: {type: [number, "null"]}
        p95_wait: {type: [number, "null"]}
        max_wait: {type: [number, "null"]}
        mean_bounded_slowdown: {type: [number, "null"]}
        fairness: {type: [number, "null"]}
        fragmentation: {type: [number, "null"]}
        preemptions: {type: integer}
        lost_attempts: {type: integer}
        lost_work: {type: number}
        preempted_work: {type: number}
        restart_time: {type: number}
        energy_kwh: {type: [number, "null"]}
        energy_basis: {type: string}
        deadlines: {type: integer}
        missed_deadlines: {type: integer}
        missed_share: {type: [number, "null"]}
        utilization: {$ref: "#/components/schemas/Amounts"}
        mean_usage: {$ref: "#/components/schemas/Amounts"}
        digest: {type: string, description: A hash of the placements.}
        work: {type: string, description: Runs that differ in it did different work and must not be ranked together.}
        audit: {type: [array, "null"], items: {type: string}, description: The checks that it passed.}
        log: {type: object, description: What is amiss in a recorded schedule.}
    Wait:
      type: object
      description: A run has chain. A job has job, sentence, jobs_ahead and ahead.
      required: [instances, wait, causes]
      properties:
        instances: {type: integer}
        wait: {type: number, description: The mean.}
        blocked_by_parents: {type: number}
        causes:
          type: array
          items:
            type: object
            properties:
              cause: {type: string}
              title: {type: string}
              seconds: {type: number}
              instance_seconds: {type: number}
              share: {type: number}
        sample: {type: [object, "null"], properties: {instants: {type: integer}, seed: {type: integer}}}
        chain: {type: object, description: What set the makespan.}
        job: {type: string}
        sentence: {type: string}
        jobs_ahead: {type: integer}
        ahead: {type: array, items: {type: object, properties: {job: {type: string}, seconds: {type: number}}}}
    Differences:
      type: object
      description: Each pair has the baseline first.
      required: [runs, verdict]
      properties:
        runs: {type: array, items: {type: integer}}
        labels: {$ref: "#/components/schemas/Names"}
        sentences: {$ref: "#/components/schemas/Names"}
        verdict: {type: string, enum: [identical, nodes, times]}
        origin: {type: number}
        first_in_times: {type: [object, "null"]}
        first_in_nodes: {type: [object, "null"]}
        shared_jobs: {type: integer}
        other_jobs: {type: array, items: {type: integer}}
        pooled: {type: boolean}
        unit: {type: string, enum: [job, task]}
        winners: {type: integer}
        ties: {type: integer}
        losers: {type: integer}
        unranked: {type: integer}
        gained_most: {type: [array, "null"], items: {type: object}}
        lost_most: {type: [array, "null"], items: {type: object}}
    Frame:
      type: object
      properties:
        at: {type: number}
        clock: {type: string}
        span: {type: number}
        live: {type: boolean}
        speed: {type: number}
        step: {type: number}
        chosen: {type: integer}
        checksum: {type: integer}
        page: {type: integer}
        pages: {type: integer}
        loads: {type: array, items: {type: object}}
        memory: {type: object}
        network: {type: object}
        report: {type: object}
        captions: {$ref: "#/components/schemas/Texts"}
    Experiment:
      type: object
      required: [id, runs, pending, definition]
      properties:
        id: {type: integer}
        created: {type: string, format: date-time}
        runs: {type: object, additionalProperties: {type: integer}, description: How many have each status.}
        pending: {type: integer, description: Runs that are queued or running.}
        definition: {type: object, description: Its file as it was read.}
    Result:
      type: object
      required: [trace, cluster, policy, variant, load, seed, run, summary]
      properties:
        trace: {type: string}
        cluster: {type: string, description: Empty for the trace's default.}
        policy: {type: string}
        options: {$ref: "#/components/schemas/Texts"}
        variant: {type: string, description: The label of the policy with its options.}
        load: {type: number}
        seed: {type: integer}
        unshifted: {type: string, description: The hash of the spec that it reruns with jitter.}
        size: {type: integer, description: "In a search for a cluster's size, the size tried."}
        run: {type: integer}
        summary: {$ref: "#/components/schemas/Summary"}
        error: {type: string}
    Statistics:
      type: object
      required: [metric, baseline, overall]
      properties:
        metric: {type: string}
        baseline: {type: string}
        by: {type: string}
        headline: {type: string}
        notes: {type: [array, "null"], items: {type: string}}
        overall: {$ref: "#/components/schemas/Comparison"}
        groups: {type: array, items: {$ref: "#/components/schemas/Comparison"}}
        missing: {type: integer}
        jobs_unpaired: {type: boolean}
    Comparison:
      type: object
      properties:
        level: {type: string}
        over: {type: [array, "null"], items: {type: string}, description: The factors that are pooled.}
        rows:
          type: [array, "null"]
          items:
            type: object
            properties:
              variant: {type: string}
              mean: {$ref: "#/components/schemas/Estimate"}
              rank: {type: number}
              ranked: {type: integer}
              paired:
                type: object
                description: Against the baseline.
                properties:
                  pairs: {type: integer}
                  difference: {$ref: "#/components/schemas/Estimate"}
                  relative: {$ref: "#/components/schemas/Estimate"}
                  wins: {type: integer}
                  ties: {type: integer}
                  losses: {type: integer}
                  other_work: {type: integer}
    Estimate:
      type: [object, "null"]
      description: A mean with its 95% interval.
      properties:
        "n": {type: integer}
        mean: {type: number}
        low: {type: number}
        high: {type: number}
        identical: {type: boolean}
        unbounded: {type: boolean}
    Policy:
      type: object
      required: [name, title, options]
      properties:
        name: {type: string}
        title: {type: string}
        family: {type: string}
        summary: {type: string}
        seeded: {type: boolean, description: Its result depends on the seed.}
        options:
          type: [array, "null"]
          items:
            type: object
            properties:
              name: {type: string}
              help: {type: string}
              default: {type: string}
              choices: {$ref: "#/components/schemas/Names"}
              file: {type: boolean, description: Its value is the text of a file.}
    Formula:
      type: object
      required: [id, name, score]
      properties: {id: {type: integer}, name: {type: string}, score: {type: string}}
    Configuration:
      type: object
      required: [id, name, kind]
      properties:
        id: {type: integer}
        name: {type: string}
        kind: {type: string}
        text: {type: string}
        updated: {type: string, format: date-time}
    DiskUse:
      type: object
      description: In bytes. The kinds add up to total.
      properties:
        total: {type: integer}
        results: {type: integer}
        traces: {type: integer}
        catalog: {type: integer}
        deleted: {type: integer}
        other: {type: integer}
        disk: {type: object, properties: {size: {type: integer}, free: {type: integer}}}
        largest_traces: {$ref: "#/components/schemas/Holders"}
        largest_experiments: {$ref: "#/components/schemas/Holders"}
    Holders:
      type: array
      items:
        type: object
        properties: {id: {type: integer}, name: {type: string}, runs: {type: integer}, bytes: {type: integer}}
    Deletion:
      type: object
      required: [id, kind, ids, expires]
      properties:
        id: {type: integer}
        kind: {type: string, enum: [trace, run, experiment, cluster, configuration, formula, mapping]}
        ids: {type: array, items: {type: integer}, description: Of the things of that kind.}
        name: {type: string}
        traces: {type: integer}
        runs: {type: integer}
        pending: {type: integer, description: Runs that were queued or running.}
        bytes: {type: integer}
        experiments: {type: [array, "null"], items: {type: object}, description: "Those that stay, but lose points."}
        deleted: {type: string, format: date-time}
        expires: {type: string, format: date-time}
    Worker:
      type: object
      required: [id, name, state, slots]
      properties:
        id: {type: string}
        name: {type: string}
        local: {type: boolean}
        state: {type: string, enum: [working, silent, left, refused]}
        refusal: {type: string}
        slots: {type: integer}
        running: {type: array, items: {$ref: "#/components/schemas/Progress"}}
        done: {type: integer}
        done_last_minute: {type: integer}
        fetched_bytes: {type: integer}
        joined: {type: string, format: date-time}
        heard: {type: string, format: date-time}
        vitals: {type: object, description: "Its machine's cores, load, memory and traffic."}
