openapi: 3.1.0
info:
  title: Hotline
  version: "1"
  description: |
    Counts for each source line and column, over time. What is unknown is null, and never 0. Fields may be added.
    A parameter that a route does not know is an error.
security: [{ token: [] }, {}]
paths:
  /api/services:
    get:
      summary: Every service in the history, by name, and the id of the snapshot that was read.
      parameters:
        - $ref: "#/components/parameters/snapshot"
      responses:
        "200": { description: The services., content: { application/json: { schema: { $ref: "#/components/schemas/Services" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/labels:
    get:
      summary: The events, versions and labels that some services have in a time range.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
      responses:
        "200": { description: The choices., content: { application/json: { schema: { $ref: "#/components/schemas/Labels" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/build_ids:
    get:
      summary: The build ids whose published symbols the history may still need.
      responses:
        "200": { description: The build ids., content: { application/json: { schema: { $ref: "#/components/schemas/BuildIds" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/overview:
    get:
      summary: Each service's weight, trend and hottest line.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
      responses:
        "200": { description: The services., content: { application/json: { schema: { $ref: "#/components/schemas/Overview" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/growth:
    get:
      summary: What grew most with one service's new version.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
      responses:
        "200": { description: The finding., content: { application/json: { schema: { $ref: "#/components/schemas/Growth" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/usage:
    get:
      summary: The weight by host, pod, container and thread name.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: limit, in: query, description: The most values of each label., schema: { type: integer, minimum: 1, maximum: 100000, default: 50 } }
      responses:
        "200": { description: The busiest values., content: { application/json: { schema: { $ref: "#/components/schemas/Usage" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/replay:
    get:
      summary: How far the replay is that a query of this very selection waits for. Give both the same snapshot, or absolute times.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
      responses:
        "200": { description: The progress., content: { application/json: { schema: { $ref: "#/components/schemas/Replay" } } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Cancels that replay.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
      responses:
        "200": { description: How far it was., content: { application/json: { schema: { $ref: "#/components/schemas/Replay" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/timeline:
    get:
      summary: Weight over time, in at most 720 steps.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: by, in: query, description: What `parts` are., schema: { enum: [none, service, version], default: none } }
      responses:
        "200": { description: The steps., content: { application/json: { schema: { $ref: "#/components/schemas/Timeline" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/top:
    get:
      summary: The hottest lines, positions, functions, files, modules, packages or services.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: by, in: query, description: "Lines, functions and files are those of `hotline analyze`. A position is a line and column in all its tiers.", schema: { enum: [line, position, function, file, module, package, service], default: line } }
        - { name: row, in: query, description: Only the row with this `id`., schema: { type: string, pattern: "^[0-9a-f]{16}$" } }
        - { name: sort, in: query, description: The largest first., schema: { enum: [charged, self, total], default: charged } }
        - { name: search, in: query, description: "Only rows with this text in `file:line:column`, the function, `module+offset`, a kind, a tier, a reason or a doubt, in any case.", schema: { type: string } }
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { description: The rows., content: { application/json: { schema: { $ref: "#/components/schemas/Top" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/flame:
    get:
      summary: The stacks as one tree.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: by, in: query, description: "What a frame is: a function in one kind of code, a line and column, a module or a package. By service, each service is the root of its functions.", schema: { enum: [function, line, module, package, service], default: function } }
        - { name: limit, in: query, description: The most nodes. The narrowest are left out., schema: { type: integer, minimum: 1, maximum: 500000, default: 100000 } }
      responses:
        "200": { description: The tree., content: { application/json: { schema: { $ref: "#/components/schemas/Flame" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/calls:
    get:
      summary: The callers and callees of a row, and the services that have it.
      description: |
        For a row of `/api/top`, pass its `id` as `row`, with the same `by`. Or else give
        fields of a site, and the frames that have them all are meant. An empty value stands for null. A row of
        `by=line` is of one tier, so pass all its fields.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: file, in: query, schema: { type: string } }
        - { name: line, in: query, schema: { type: string, pattern: "^[0-9]*$" } }
        - { name: column, in: query, schema: { type: string, pattern: "^[0-9]*$" } }
        - { name: function, in: query, schema: { type: string } }
        - { name: function_file, in: query, schema: { type: string } }
        - { name: function_line, in: query, schema: { type: string, pattern: "^[0-9]*$" } }
        - { name: function_column, in: query, schema: { type: string, pattern: "^[0-9]*$" } }
        - { name: module, in: query, schema: { type: string } }
        - { name: offset, in: query, schema: { type: string, pattern: "^(0x[0-9a-f]+)?$" } }
        - { name: reason, in: query, schema: { type: string } }
        - { name: kind, in: query, schema: { type: string } }
        - { name: tier, in: query, schema: { type: string } }
        - { name: build_id, in: query, schema: { type: string } }
        - { name: inferred, in: query, schema: { type: boolean } }
        - { name: uncertain, in: query, schema: { type: boolean } }
        - { name: row, in: query, description: The `id` of a row or of a neighbour., schema: { type: string, pattern: "^[0-9a-f]{16}$" } }
        - { name: by, in: query, description: What `row` is., schema: { enum: [position, function, file, module, package, service], default: position } }
        - { name: skip, in: query, description: "Passes over the frames of a runtime, to the nearest of the program's own.", schema: { enum: [runtime] } }
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { description: The neighbours., content: { application/json: { schema: { $ref: "#/components/schemas/Calls" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/source:
    get:
      summary: One file's lines and columns, with its text if a source root has it.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: file, in: query, required: true, description: As rows name it. A file with no samples in the selection has no text., schema: { type: string } }
      responses:
        "200": { description: The file., content: { application/json: { schema: { $ref: "#/components/schemas/Source" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/diff:
    get:
      summary: How each share and each cost changed, from a base to the selection.
      description: |
        The base is the selection with each given `base_` parameter in place of its own. With none, it is the time range
        of the same length just before. Rows whose change is not noise come first, from the most grown to the most shrunk.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - $ref: "#/components/parameters/base_service"
        - $ref: "#/components/parameters/base_from"
        - $ref: "#/components/parameters/base_to"
        - $ref: "#/components/parameters/base_version"
        - $ref: "#/components/parameters/base_event"
        - $ref: "#/components/parameters/base_unit"
        - $ref: "#/components/parameters/base_measure"
        - $ref: "#/components/parameters/base_label"
        - { name: by, in: query, schema: { enum: [line, function, module, package, service], default: line } }
        - { name: count, in: query, schema: { enum: [charged, self, total], default: charged } }
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { description: The changes., content: { application/json: { schema: { $ref: "#/components/schemas/Diff" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/diff_source:
    get:
      summary: One file's text on both sides of a diff, with its lines paired as the diff pairs them.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - $ref: "#/components/parameters/base_service"
        - $ref: "#/components/parameters/base_from"
        - $ref: "#/components/parameters/base_to"
        - $ref: "#/components/parameters/base_version"
        - $ref: "#/components/parameters/base_event"
        - $ref: "#/components/parameters/base_unit"
        - $ref: "#/components/parameters/base_measure"
        - $ref: "#/components/parameters/base_label"
        - { name: file, in: query, required: true, description: As in a row of the diff., schema: { type: string } }
        - { name: side, in: query, description: The side that names the file so. It must have samples there., schema: { enum: [selection, base], default: selection } }
        - { name: count, in: query, schema: { enum: [charged, self, total], default: charged } }
      responses:
        "200": { description: The texts and their changes., content: { application/json: { schema: { $ref: "#/components/schemas/DiffSource" } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/export:
    get:
      summary: The selection as a file for another tool.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/snapshot"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/unit"
        - $ref: "#/components/parameters/measure"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/replay"
        - { name: format, in: query, schema: { enum: [pprof, otlp, folded, csv, parquet], default: pprof } }
        - { name: by, in: query, description: "For csv, `line` by default. For folded, `function` by default, `line`, `module`, `package` or `service`.", schema: { enum: [line, function, file, module, package, service, stack, bytecode] } }
      responses:
        "200":
          description: The file.
          headers: { Hotline-Notice: { description: One for each notice., schema: { type: string } } }
          content: { application/octet-stream: {}, application/x-protobuf: {}, text/plain: {}, text/csv: {}, application/vnd.apache.parquet: {} }
        default: { $ref: "#/components/responses/Error" }
  /api/ingest:
    post:
      summary: Takes a pprof, OTLP, JFR, `.cpuprofile` or folded file, and answers once Kafka has it.
      parameters:
        - { name: service, in: query, description: "Required, unless the profile is OTLP and names its services.", schema: { type: string } }
        - { name: version, in: query, schema: { type: string } }
        - { name: label, in: query, description: "`NAME=VALUE`, for all its samples.", schema: { type: array, items: { type: string } } }
        - { name: keep_time, in: query, description: Dates the samples as the profile does. Otherwise they end now., schema: { type: boolean, default: false } }
        - { name: Idempotency-Key, in: header, description: Posts with the same key and parameters count once., schema: { type: string, maxLength: 256 } }
      requestBody: { required: true, description: "The file itself, plain or gzipped.", content: { application/octet-stream: {} } }
      responses:
        "200":
          description: Kafka has it.
          content:
            application/json:
              schema:
                type: object
                required: [samples, repeated, notices]
                properties:
                  samples: { type: integer }
                  repeated: { type: boolean, description: "It repeats a post that was already counted, and is not counted again." }
                  notices: { $ref: "#/components/schemas/Notices" }
        default:
          description: 400 for a damaged profile or a wrong parameter, 413 for one past a limit, 415 for a form, 422 for one that is too old or has another's key, and 503 with `Retry-After` while Kafka is away or too many are sent.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /v1development/profiles:
    post:
      summary: OTLP/HTTP for profiles, as of opentelemetry-proto 1.11, where they are alpha.
      description: It takes the parameters of `/api/ingest`, and keeps the samples' times unless `keep_time` is false. The same port takes OTLP over gRPC.
      requestBody: { required: true, description: An `ExportProfilesServiceRequest`., content: { application/x-protobuf: {} } }
      responses:
        "200": { description: "Kafka has it. A partial success names what was left out.", content: { application/x-protobuf: {} } }
        default: { description: "As for `/api/ingest`, with the cause in a `google.rpc.Status`.", content: { application/x-protobuf: {} } }
  /ingest:
    post:
      summary: Pyroscope's route for pprof, JFR and folded stacks. It passes over other parameters than these.
      parameters:
        - { name: name, in: query, required: true, description: "The service and its labels, as `shop{region=eu}`.", schema: { type: string } }
        - { name: from, in: query, description: "Unix time. Default: ten seconds before `until`.", schema: { type: integer } }
        - { name: until, in: query, description: "Unix time, in seconds, milliseconds, microseconds or nanoseconds. Default: now.", schema: { type: integer } }
        - { name: format, in: query, description: A form with none holds pprof., schema: { enum: [folded, pprof, jfr], default: folded } }
        - { name: sampleRate, in: query, description: Of folded stacks., schema: { type: integer, default: 100 } }
        - { name: spyName, in: query, schema: { type: string } }
      requestBody: { required: true, description: "The profile, or a form with the field `profile`, or with `jfr` and `labels`.", content: { application/octet-stream: {}, multipart/form-data: {} } }
      responses:
        "200": { description: As for `/api/ingest`., content: { application/json: {} } }
        default: { $ref: "#/components/responses/Error" }
  /push.v1.PusherService/Push:
    post:
      summary: Pyroscope's push API, by the Connect protocol or by gRPC.
      requestBody: { required: true, description: A `PushRequest`., content: { application/proto: {} } }
      responses:
        "200": { description: Kafka has it., content: { application/proto: {} } }
        default: { description: "As for `/api/ingest`, with the cause as Connect's `code` and `message`.", content: { application/json: {} } }
  /metrics:
    get:
      summary: The pipeline's health, and the CPU seconds of services and their hottest lines.
      responses:
        "200": { description: Prometheus's text format., content: { text/plain: {} } }
  /healthz:
    get:
      summary: Whether its main loop still runs.
      security: []
      responses: { "200": { description: It does. }, "503": { description: It is stuck. } }
  /readyz:
    get:
      summary: Whether it has started, and Kafka answers.
      security: []
      responses: { "200": { description: It is ready. }, "503": { description: The text says why not. } }
components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: Needed if the server has one. A POST may send the token for posts. }
  parameters:
    base_service: { name: base_service, in: query, schema: { type: array, items: { type: string } } }
    base_from: { name: base_from, in: query, schema: { type: string } }
    base_to: { name: base_to, in: query, schema: { type: string } }
    base_version: { name: base_version, in: query, description: "By default the selection's, or in another service all of them.", schema: { type: string } }
    base_event: { name: base_event, in: query, description: "By default the selection's. Another service that lacks it gives its own event of the processor.", schema: { type: string } }
    base_unit: { name: base_unit, in: query, schema: { type: string } }
    base_measure: { name: base_measure, in: query, schema: { type: string } }
    base_label: { name: base_label, in: query, description: Replaces the selection's filter on the same name., schema: { type: array, items: { type: string } } }
    service: { name: service, in: query, description: "Default: all, summed.", schema: { type: array, maxItems: 1000, items: { type: string } } }
    replay:
      name: replay
      in: query
      description: Resolves the samples in Kafka again, so that any label holds, and times hold to the second. A refusal has status 422.
      schema: { type: boolean, default: false }
    from:
      name: from
      in: query
      description: "A time such as `2026-03-01T14:00:00Z`, `now`, `now-90m` with `s`, `m`, `h` or `d`, or Unix milliseconds. Default: an hour before `to`."
      schema: { type: string }
    to: { name: to, in: query, description: The range's end. It is widened to whole windows unless it is replayed., schema: { type: string, default: now } }
    snapshot:
      name: snapshot
      in: query
      description: |
        An id from `/api/services`. The answer counts only what the history held then, and `now` means that moment. If those
        rows are gone, or a server with DuckDB has restarted, it has the latest counts and a notice that says so. Default: the latest.
      schema: { type: string }
    event: { name: event, in: query, description: "Default: the first that `/api/labels` lists. `all-cpu` stands for all the events of CPU time.", schema: { type: string } }
    unit: { name: unit, in: query, description: Tells apart events of one name., schema: { type: string } }
    measure: { name: measure, in: query, description: Tells apart events of one name and unit., schema: { $ref: "#/components/schemas/Measure" } }
    version: { name: version, in: query, description: "Empty for processes that have none. Default: all.", schema: { type: string } }
    label:
      name: label
      in: query
      description: "`NAME=VALUE`, for a label that resolvers keep, or in a replay for any. All must hold. An empty value stands for no such label."
      schema: { type: array, maxItems: 32, items: { type: string } }
    limit: { name: limit, in: query, description: The most rows., schema: { type: integer, minimum: 1, maximum: 100000, default: 200 } }
  responses:
    Error:
      description: 400 for a wrong query, 401 for a wrong token, 403 for a wrong Host, 404 for no such route, 422 for one past a limit, and 503 with `Retry-After` while too many run.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  schemas:
    Error:
      type: object
      required: [error, parameter]
      properties:
        error: { type: string, description: "The cause, and what to do." }
        parameter: { type: [string, "null"] }
    Notices:
      description: Sentences for the reader, such as that the answer is cut, or that Kafka is out of reach.
      type: array
      items: { type: string }
    Seen:
      type: object
      required: [name, first, last]
      properties:
        name: { type: string }
        first: { type: string, format: date-time, description: The start of its first window. }
        last: { type: string, format: date-time, description: The end of its last window. }
    Services:
      type: object
      required: [services, snapshot, can_replay, notices]
      properties:
        can_replay: { type: boolean, description: False for the page of one capture. }
        snapshot:
          type: object
          required: [id, time]
          properties:
            id: { type: string, description: For the `snapshot` parameter. Its form is private. }
            time: { type: string, format: date-time, description: When it was taken. }
        services: { type: array, items: { $ref: "#/components/schemas/Seen" } }
        notices: { $ref: "#/components/schemas/Notices" }
    Measure:
      description: What an event's weights measure. A level is each sender's mean, and a sum since the start each sender's latest. The others add up.
      enum: [cpu time, time, amount, level, since start]
    Event:
      type: object
      required: [name, unit, measure, counted, by_weight]
      properties:
        name: { type: string }
        unit: { type: string, description: "Of the weights, such as `nanoseconds` or `bytes`." }
        measure: { $ref: "#/components/schemas/Measure" }
        counted: { type: boolean, description: "Its counts are of samples that were really taken, and so can judge noise." }
        by_weight: { const: true, description: "Weights, and not samples, rank its rows and make its shares." }
        events: { type: array, description: "In a selection: the names of the events that are added up.", items: { type: string } }
        left_out:
          type: array
          description: "In a selection: events of CPU time that are left out, in some hours or in all, since they may have sampled the same work."
          items: { type: string }
    BuildIds:
      type: object
      required: [build_ids, notices]
      properties:
        build_ids: { type: array, items: { type: string } }
        notices: { type: array, items: { type: string } }
    Labels:
      type: object
      required: [events, versions, labels, notices]
      properties:
        events: { type: array, description: The default first., items: { $ref: "#/components/schemas/Event" } }
        versions: { type: array, description: The oldest first., items: { $ref: "#/components/schemas/Seen" } }
        labels:
          type: array
          items:
            type: object
            required: [name, values]
            properties:
              name: { type: string }
              values: { type: array, maxItems: 1000, items: { type: string } }
        notices: { $ref: "#/components/schemas/Notices" }
    Selection:
      description: What was read.
      type: object
      required: [service, services, from, to, event]
      properties:
        service: { type: [string, "null"], description: Null unless exactly one was asked for. }
        services: { type: array, description: Those that have counts in it., items: { type: string } }
        from: { type: string, format: date-time }
        to: { type: string, format: date-time }
        event: { description: Null if nothing matches., oneOf: [{ $ref: "#/components/schemas/Event" }, { type: "null" }] }
    Steps:
      description: End to end, over the whole range. They are longer where windows are rolled up, and in a replay may be seconds.
      type: array
      items:
        type: object
        required: [start, seconds, samples, weight, cores]
        properties:
          start: { type: string, format: date-time }
          seconds: { type: integer }
          samples: { type: [integer, "null"], description: Null if nothing was reported. }
          weight: { type: [number, "null"], description: "The step's sum. For a level or a sum since the start, its height in that step." }
          cores: { type: [number, "null"], description: CPU time over the step's length. Null for other events. }
    Part:
      type: object
      required: [name, weights]
      properties:
        name: { type: string }
        weights: { type: array, description: One for each step., items: { type: [number, "null"] } }
    Timeline:
      type: object
      required: [selection, steps, parts, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        steps: { $ref: "#/components/schemas/Steps" }
        parts: { type: array, description: "The largest services or versions, the largest first.", maxItems: 8, items: { $ref: "#/components/schemas/Part" } }
        notices: { $ref: "#/components/schemas/Notices" }
    NewVersion:
      description: A version that began within the time range, and the one that it followed.
      type: [object, "null"]
      required: [version, base_version]
      properties: { version: { type: string }, base_version: { type: string } }
    Overview:
      type: object
      required: [selection, summary, steps, latest_step, services, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        steps: { $ref: "#/components/schemas/Steps" }
        latest_step: { type: [integer, "null"], description: "The index of the last step that ended at least 30 s ago, and so has its counts." }
        services:
          description: The heaviest first.
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Part"
              - type: object
                required: [samples, weight, cores, share_with_line, hottest, new_version]
                properties:
                  samples: { type: integer }
                  weight: { type: number }
                  cores: { type: [number, "null"], description: In the latest step. }
                  share_with_line: { type: [number, "null"], description: From 0 to 1. }
                  hottest:
                    description: The position with the most charged. Its share of the service may be too low by up to 0.001.
                    oneOf:
                      - allOf: [{ $ref: "#/components/schemas/Site" }, { type: object, required: [share], properties: { share: { type: number } } }]
                      - type: "null"
                  new_version: { $ref: "#/components/schemas/NewVersion" }
        notices: { $ref: "#/components/schemas/Notices" }
    Growth:
      type: object
      required: [selection, new_version, grown, line, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        new_version: { $ref: "#/components/schemas/NewVersion" }
        grown: { description: The diff's row that grew most beyond noise., oneOf: [{ $ref: "#/components/schemas/DiffRow" }, { type: "null" }] }
        line: { description: "That row's line, or the hottest of a function that was compared whole.", oneOf: [{ $ref: "#/components/schemas/Site" }, { type: "null" }] }
        notices: { $ref: "#/components/schemas/Notices" }
    Usage:
      type: object
      required: [selection, summary, labels, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        labels:
          type: array
          items:
            type: object
            required: [name, value_count, values]
            properties:
              name: { enum: [host, pod, container, thread_name] }
              value_count: { type: integer, description: Before the limit. }
              values:
                description: The heaviest first. Samples that lack the label are in none, and a level has none.
                type: array
                items: { type: object, required: [value, samples, weight], properties: { value: { type: string }, samples: { type: integer }, weight: { type: number } } }
        notices: { $ref: "#/components/schemas/Notices" }
    Replay:
      description: Both are null unless such a replay is under way.
      type: object
      required: [read_records, records]
      properties: { read_records: { type: [integer, "null"] }, records: { type: [integer, "null"] } }
    Doubts:
      description: The parts of the whole that deserve doubt.
      type: object
      required: [unresolved, without_symbols_by_module, without_line, without_line_by_module, inferred, uncertain, unconfirmed, broken, shed, down_sampled]
      properties:
        unresolved: { type: object, description: "By reason: `no symbols`, `no code at address` or `code lost`.", additionalProperties: { type: number } }
        without_symbols_by_module: { type: object, description: The heaviest first., additionalProperties: { type: number } }
        without_line: { type: number, description: "Of self where rows go by self, and else of charged." }
        without_line_by_module: { type: object, description: The heaviest first., additionalProperties: { type: number } }
        inferred: { type: number }
        uncertain: { type: number }
        unconfirmed: { type: number }
        broken: { type: number }
        shed: { type: number, description: These are in no other count. }
        down_sampled: { type: number, description: Those whose stacks are estimates. }
    Summary:
      description: How far the counts can be trusted. Its own doubts are counts of samples. A share is a part of `weights` over `weight`.
      allOf:
        - $ref: "#/components/schemas/Doubts"
        - type: object
          required: [samples, weight, weights, advice]
          properties:
            samples: { type: integer }
            weight: { type: number }
            weights: { $ref: "#/components/schemas/Doubts" }
            advice:
              description: The cures that fit what was sampled. Each may be empty.
              type: object
              required: [without_line, broken]
              properties: { without_line: { type: string }, broken: { type: string } }
    Site:
      description: A place in code, with the columns of `hotline analyze`.
      type: object
      required: [file, line, column, function, function_file, function_line, function_column, kind, tier, inferred, uncertain, module, build_id, offset, reason, group, runtime]
      properties:
        file: { type: [string, "null"] }
        line: { type: [integer, "null"] }
        column: { type: [integer, "null"] }
        function: { type: [string, "null"] }
        function_file: { type: [string, "null"] }
        function_line: { type: [integer, "null"] }
        function_column: { type: [integer, "null"] }
        kind: { type: string }
        tier: { type: [string, "null"] }
        inferred: { type: boolean }
        uncertain: { type: boolean }
        module: { type: [string, "null"] }
        build_id: { type: [string, "null"] }
        offset: { type: [string, "null"] }
        reason: { type: [string, "null"] }
        group:
          description: Set for a module, a package or a service, whose other fields are then empty.
          type: [object, "null"]
          required: [name, type]
          properties:
            name: { type: string }
            type: { enum: [service, module, npm package, python package, java package, go module, rust crate, shared library, executable, runtime, kernel, own code, unknown] }
        runtime: { type: boolean, description: "Whether the code is that of a runtime, its standard library or the system, and not the program's own." }
    Counts:
      description: A weight is whole, except for a mean or for fractions of samples. It may be larger than 64 bits hold.
      type: object
      required: [self, charged, total, self_weight, charged_weight, total_weight]
      properties:
        self: { type: integer }
        charged: { type: integer }
        total: { type: integer }
        self_weight: { type: number }
        charged_weight: { type: number }
        total_weight: { type: number }
    Top:
      type: object
      required: [selection, summary, row_count, rows, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        row_count: { type: integer, description: Before the limit. }
        rows:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Site"
              - $ref: "#/components/schemas/Counts"
              - type: object
                required: [id, deopt_reason, tiers, deoptimizations]
                properties:
                  id: { type: string, description: "Names the position, the function or the file in any selection." }
                  deopt_reason: { type: [string, "null"], description: Only with `by=line`. }
                  tiers: { $ref: "#/components/schemas/Tiers" }
                  deoptimizations: { $ref: "#/components/schemas/Deoptimizations" }
        notices: { $ref: "#/components/schemas/Notices" }
    Flame:
      description: The nodes are in columns. Each comes right before its subtree, and siblings are in the order of their names.
      type: object
      required: [selection, summary, frames, parents, node_frames, self, total, stacks_total, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        frames:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Site"
              - { type: object, required: [inlined], properties: { inlined: { type: boolean, description: Into its parent. } } }
        parents: { type: array, description: "A node's index, or -1 for an outermost frame.", items: { type: integer } }
        node_frames: { type: array, description: An index into `frames`., items: { type: integer } }
        self: { type: array, description: Weights., items: { type: number } }
        total: { type: array, description: "Likewise, with all beneath it, left out or not.", items: { type: number } }
        stacks_total: { type: number, description: "Likewise, of all stacks: the graph's whole width." }
        notices: { $ref: "#/components/schemas/Notices" }
    Neighbour:
      allOf:
        - $ref: "#/components/schemas/Site"
        - type: object
          required: [id, samples, weight]
          properties:
            id: { type: string, description: "That of a caller's position, or of a callee's function." }
            samples: { type: integer, description: "Those with this call in their stack, each once." }
            weight: { type: number }
    Calls:
      type: object
      required: [selection, summary, samples, weight, services, callers, callees, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        samples: { type: integer, description: Those with such a frame in their stack. }
        weight: { type: number }
        services: { type: array, description: "The services that have it in their stacks, the largest first.", items: { $ref: "#/components/schemas/Neighbour" } }
        callers: { type: array, description: "The positions that called it, the largest first.", items: { $ref: "#/components/schemas/Neighbour" } }
        callees: { type: array, description: "The functions that it called, the largest first.", items: { $ref: "#/components/schemas/Neighbour" } }
        notices: { $ref: "#/components/schemas/Notices" }
    Source:
      type: object
      required: [selection, summary, file, text, origin, doubt, missing, lines, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        file: { type: string }
        text: { type: [array, "null"], description: "The file's lines, without their ends.", items: { type: string } }
        origin: { type: [string, "null"], description: "Where the text is from, such as a path and a commit." }
        doubt: { type: [string, "null"], description: Why the text may not be what ran. }
        missing: { type: [string, "null"], description: "Why there is no text, and what to do." }
        lines: { type: array, description: "In order; only those that something is known of.", items: { $ref: "#/components/schemas/SourceLine" } }
        notices: { $ref: "#/components/schemas/Notices" }
    Tiers:
      description: The parts of a row or a line, the most charged first.
      type: array
      items:
        allOf:
          - $ref: "#/components/schemas/Counts"
          - { type: object, required: [kind, tier], properties: { kind: { type: string }, tier: { type: [string, "null"] } } }
    Deoptimizations:
      description: Those that happened here in the time range.
      type: array
      items: { type: object, required: [reason, count], properties: { reason: { type: [string, "null"] }, count: { type: integer } } }
    SourceLine:
      allOf:
        - $ref: "#/components/schemas/Counts"
        - type: object
          required: [line, inferred, columns, tiers, functions, deoptimizations, methods, instructions]
          properties:
            line: { type: [integer, "null"], description: "Null for the file's samples that have no line, which come last." }
            inferred: { type: boolean }
            columns:
              description: In order. JavaScript's count UTF-16 units, and those of native code and Python count bytes.
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/Counts"
                  - type: object
                    required: [column, text_index, text_end]
                    properties:
                      column: { type: integer }
                      text_index: { type: [integer, "null"], description: "Where it is in the line's text, in UTF-16 units from 0; null if the text has no such place." }
                      text_end: { type: [integer, "null"], description: "Where the hottest expression that starts there ends, or the line's length if it goes on; null unless the runtime gives ends, as CPython does." }
            tiers: { $ref: "#/components/schemas/Tiers" }
            functions: { type: array, description: "The names of those that have samples here, the most charged first.", items: { type: [string, "null"] } }
            deoptimizations: { $ref: "#/components/schemas/Deoptimizations" }
            methods:
              description: A JVM's own counts for the methods that start here, since that JVM's start.
              type: array
              items: { type: object, required: [function, deoptimizations], properties: { function: { type: string }, deoptimizations: { type: [integer, "null"] } } }
            instructions: { type: array, items: { $ref: "#/components/schemas/Instruction" } }
    Instruction:
      description: A JVM's own profile of a bytecode. It counts only until the method is fully optimized.
      type: object
      required: [type, bytecode_index, executions, outcomes, exception_seen]
      properties:
        type: { enum: [branch, switch, call, unknown] }
        bytecode_index: { type: integer }
        executions: { type: [integer, "null"] }
        outcomes:
          description: The likeliest first.
          type: array
          items:
            type: object
            required: [name, line, probability]
            properties:
              name: { type: string, description: "`next` or `jump`; `case 3` or `default`; or a receiver's class, or `other`." }
              line: { type: [integer, "null"], description: Where a branch or a switch goes on. }
              probability: { type: number }
        exception_seen: { type: [boolean, "null"] }
    Diff:
      type: object
      required: [selection, summary, base_selection, base_summary, row_count, not_compared, base_sampled_seconds, sampled_seconds, weight, cores, rows, notices]
      properties:
        selection: { $ref: "#/components/schemas/Selection" }
        summary: { $ref: "#/components/schemas/Summary" }
        base_selection: { $ref: "#/components/schemas/Selection" }
        base_summary: { $ref: "#/components/schemas/Summary" }
        row_count: { type: integer, description: Before the limit. There are none if either side has no samples. }
        not_compared: { type: [string, "null"], description: Says so if the base is the selection itself. There are then no rows. }
        base_sampled_seconds: { type: [number, "null"] }
        sampled_seconds: { type: [number, "null"], description: "From the first sample of CPU time to the last, less any pause of over a minute. Null if that is unknown." }
        weight: { $ref: "#/components/schemas/Cost" }
        cores: { $ref: "#/components/schemas/Cost" }
        rows: { type: array, items: { $ref: "#/components/schemas/DiffRow" } }
        notices: { $ref: "#/components/schemas/Notices" }
    DiffRow:
      allOf:
        - $ref: "#/components/schemas/Site"
        - type: object
          required: [base_line, base_position, compared, base_samples, samples, base_share, share, change, margin, noise, weight, cores]
          properties:
            base_line: { type: [integer, "null"], description: Its line in the base if that differs. }
            base_position:
              type: [object, "null"]
              description: Its place in the base, if it has samples there.
              required: [file, line, column]
              properties: { file: { type: [string, "null"] }, line: { type: [integer, "null"] }, column: { type: [integer, "null"] } }
            compared:
              enum: [edited line, whole function, null]
              description: Set where a row by line has all the columns of an edited line, or all the lines of a function.
            base_samples: { type: integer }
            samples: { type: integer }
            base_share: { type: number, description: From 0 to 1. }
            share: { type: number }
            change: { type: number, description: "`share` less `base_share`." }
            margin: { type: [number, "null"], description: The largest change that sampling noise explains. Null if that is unknown. }
            noise: { type: [boolean, "null"] }
            weight: { $ref: "#/components/schemas/Cost" }
            cores: { $ref: "#/components/schemas/Cost" }
    Cost:
      type: [object, "null"]
      description: |
        A figure on both sides. A `weight` is in the event's unit, and null if the sides' units differ. `cores` are CPU
        time over the side's sampled seconds, and null for other events or if either side's are unknown.
      required: [base, selection, change, noise]
      properties:
        base: { type: number }
        selection: { type: number }
        change: { type: number }
        noise: { type: [boolean, "null"], description: Whether sampling noise explains the change. Null if that is unknown. }
    DiffText:
      type: object
      required: [file, text, origin, doubt, missing]
      properties:
        file: { type: string }
        text: { type: [array, "null"], items: { type: string } }
        origin: { type: [string, "null"] }
        doubt: { type: [string, "null"], description: Why the text may not be what ran. }
        missing: { type: [string, "null"], description: Why there is no text. }
    DiffSource:
      type: object
      required: [base, selection, lines, rows, notices]
      properties:
        base: { $ref: "#/components/schemas/DiffText" }
        selection: { $ref: "#/components/schemas/DiffText" }
        lines:
          type: array
          description: Each line of both texts once, in order. A line with no counterpart has null for the other side.
          items:
            type: object
            required: [base_line, line, edited]
            properties: { base_line: { type: [integer, "null"] }, line: { type: [integer, "null"] }, edited: { type: boolean } }
        rows: { type: array, description: All the file's rows of the diff by line., items: { $ref: "#/components/schemas/DiffRow" } }
        notices: { $ref: "#/components/schemas/Notices" }
