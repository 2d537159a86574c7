openapi: 3.1.0
info:
  title: tauscore
  version: "1"
  description: Refits, runs, model versions and instant scores. api.md has examples.
servers:
  - url: https://{api}.execute-api.{region}.amazonaws.com
    variables:
      api: { default: api-id, description: From the stack's ApiUrl output }
      region: { default: us-east-1 }
security:
  - iam: []

paths:
  /portfolios/{name}/refits:
    parameters: [{ $ref: "#/components/parameters/name" }]
    post:
      operationId: startRefit
      summary: Fit a new model version on the portfolio's book
      parameters:
        - name: Idempotency-Key
          in: header
          description: Requests with the same key and portfolio share one run.
          schema: { type: string, minLength: 1, maxLength: 255 }
      responses:
        "202": { $ref: "#/components/responses/Accepted" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        default: { $ref: "#/components/responses/Other" }

  /portfolios/{name}/runs:
    parameters: [{ $ref: "#/components/parameters/name" }]
    get:
      operationId: listRuns
      summary: List runs, newest first
      parameters: [{ $ref: "#/components/parameters/limit" }, { $ref: "#/components/parameters/after" }]
      responses:
        "200":
          description: A page of runs
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties:
                  runs: { type: array, items: { $ref: "#/components/schemas/Run" } }
                  next: { $ref: "#/components/schemas/Next" }
        "400": { $ref: "#/components/responses/Invalid" }
        default: { $ref: "#/components/responses/Other" }

  /runs/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      operationId: getRun
      summary: Read a run's status
      responses:
        "200":
          description: The run
          content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        default: { $ref: "#/components/responses/Other" }

  /runs/{id}/release:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: releaseRun
      summary: Publish a held run as it is
      responses:
        "202": { $ref: "#/components/responses/Accepted" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        "409": { $ref: "#/components/responses/Conflict" }
        "410": { $ref: "#/components/responses/Expired" }
        default: { $ref: "#/components/responses/Other" }

  /runs/{id}/redrive:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      operationId: redriveRun
      summary: Resume a run, or a release, at the step where a fault ended it
      responses:
        "202": { $ref: "#/components/responses/Accepted" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        "409": { $ref: "#/components/responses/Conflict" }
        "410": { $ref: "#/components/responses/Expired" }
        default: { $ref: "#/components/responses/Other" }

  /portfolios/{name}/models:
    parameters: [{ $ref: "#/components/parameters/name" }]
    get:
      operationId: listVersions
      summary: List model versions, newest first
      parameters: [{ $ref: "#/components/parameters/limit" }, { $ref: "#/components/parameters/after" }]
      responses:
        "200":
          description: A page of versions, without their inputs
          content:
            application/json:
              schema:
                type: object
                required: [versions]
                properties:
                  current: { $ref: "#/components/schemas/VersionName" }
                  versions: { type: array, items: { $ref: "#/components/schemas/Version" } }
                  next: { $ref: "#/components/schemas/Next" }
        "400": { $ref: "#/components/responses/Invalid" }
        default: { $ref: "#/components/responses/Other" }

  /portfolios/{name}/models/{version}:
    parameters:
      - $ref: "#/components/parameters/name"
      - { name: version, in: path, required: true, schema: { $ref: "#/components/schemas/VersionName" } }
    get:
      operationId: getVersion
      summary: Read one version
      responses:
        "200":
          description: The version
          content: { application/json: { schema: { $ref: "#/components/schemas/Version" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        default: { $ref: "#/components/responses/Other" }

  /portfolios/{name}/models/current:
    parameters: [{ $ref: "#/components/parameters/name" }]
    get:
      operationId: getCurrent
      summary: Read which version is current, and who changed that when
      responses:
        "200": { $ref: "#/components/responses/Current" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        default: { $ref: "#/components/responses/Other" }
    put:
      operationId: setCurrent
      summary: Promote a version, or roll back to one
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version]
              additionalProperties: false
              properties:
                version: { $ref: "#/components/schemas/VersionName" }
                replaces:
                  description: Answer 409 unless this version is current. Null stands for no current model.
                  anyOf: [{ $ref: "#/components/schemas/VersionName" }, { type: "null" }]
                pinned: { type: boolean, description: "By default a rollback pins, and a promotion does not." }
                reason: { type: string, maxLength: 500 }
      responses:
        "200": { $ref: "#/components/responses/Current" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        "409": { $ref: "#/components/responses/Conflict" }
        default: { $ref: "#/components/responses/Other" }

  /portfolios/{name}/models/current/pin:
    parameters: [{ $ref: "#/components/parameters/name" }]
    delete:
      operationId: unpin
      summary: Let later refits replace the current model again
      responses:
        "200": { $ref: "#/components/responses/Current" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        default: { $ref: "#/components/responses/Other" }

  /portfolios/{name}/scores:
    parameters: [{ $ref: "#/components/parameters/name" }]
    post:
      operationId: scoreDrivers
      summary: Score drivers at once with the current model
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [drivers]
              additionalProperties: false
              properties:
                drivers:
                  type: array
                  maxItems: 1000
                  items: { type: object, description: "One driver, keyed by the model's columns" }
      responses:
        "200":
          description: One result for each driver, in order
          content:
            application/json:
              schema:
                type: object
                required: [modelVersion, results]
                properties:
                  modelVersion: { $ref: "#/components/schemas/VersionName" }
                  results:
                    type: array
                    items:
                      oneOf:
                        - { $ref: "#/components/schemas/Scored" }
                        - { $ref: "#/components/schemas/Scorecard" }
                        - { $ref: "#/components/schemas/Rejected" }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/Missing" }
        "413":
          description: Over 1,000 drivers, a body over 4 MiB, or an answer over 6 MB
          content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
        default: { $ref: "#/components/responses/Other" }

components:
  securitySchemes:
    iam:
      type: apiKey
      in: header
      name: Authorization
      description: AWS Signature Version 4, for the service execute-api
      x-amazon-apigateway-authtype: awsSigv4

  parameters:
    name:
      name: name
      in: path
      required: true
      schema: { type: string, maxLength: 32, pattern: "^[A-Za-z0-9](?:-?[A-Za-z0-9_])*$" }
    id: { name: id, in: path, required: true, schema: { type: string, maxLength: 72 } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
    after: { name: after, in: query, description: The `next` of the page before, schema: { type: string } }

  responses:
    Accepted:
      description: The run is on record, and has started or had started before
      headers: { Location: { description: The status URL, schema: { type: string } } }
      content:
        application/json:
          schema:
            type: object
            required: [id, state, statusUrl]
            properties:
              id: { type: string }
              state: { $ref: "#/components/schemas/State" }
              statusUrl: { type: string }
    Current:
      description: The current model
      content: { application/json: { schema: { $ref: "#/components/schemas/Current" } } }
    Invalid:
      description: A name, query or body is not valid
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Missing:
      description: There is no such portfolio, run or model
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Conflict:
      description: The run or the current model is not in the state that the request needs
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Expired:
      description: The run is over 14 days old, and its work is gone
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Other:
      description: 403 without a signature that IAM allows; 429 and 5xx may be retried
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }

  schemas:
    Problem: { type: object, required: [message], properties: { message: { type: string } } }
    Next: { type: string, description: Present when there is another page }
    Time: { type: string, format: date-time }
    Reasons: { type: array, items: { type: string } }
    State: { enum: [queued, running, succeeded, held, failed] }
    VersionName: { type: string, pattern: '^\d{8}T\d{9}Z-[0-9a-f]{8}$' }
    Score: { type: integer, minimum: 1, maximum: 99 }
    Rows:
      type: object
      required: [read, scored, rejected]
      properties:
        read: { type: integer }
        scored: { type: integer }
        rejected: { type: integer }
        tooLittleDriving: { type: integer, description: Under a scorecard }
    StoredFile:
      type: object
      required: [key, version, size]
      properties: { key: { type: string }, version: { type: string }, size: { type: integer } }
    Run:
      type: object
      required: [id, portfolio, kind, state, requestedAt]
      properties:
        id: { type: string }
        portfolio: { type: string }
        kind: { enum: [drop, nightly, refit] }
        state: { $ref: "#/components/schemas/State" }
        reasons: { $ref: "#/components/schemas/Reasons", description: Why it failed or is held }
        requestedAt: { $ref: "#/components/schemas/Time" }
        requestedBy: { type: string }
        finishedAt: { $ref: "#/components/schemas/Time" }
        file:
          type: object
          description: What was dropped. A folder has only a key, which ends with a slash
          required: [key]
          properties: { key: { type: string }, version: { type: string }, size: { type: integer } }
        uploadedAt: { $ref: "#/components/schemas/Time", description: "Of the dropped file, or the folder's marker" }
        data:
          type: object
          description: The age of the input
          required: [uploadedAt, changedAt, ageDays, stale]
          properties:
            uploadedAt: { $ref: "#/components/schemas/Time", description: Of the newest file }
            changedAt: { $ref: "#/components/schemas/Time", description: Earlier if the same book was uploaded again }
            ageDays: { type: integer, description: Whole days from changedAt to the run's start }
            stale: { type: boolean }
            fingerprint: { type: string }
        rows: { $ref: "#/components/schemas/Rows" }
        modelVersion: { $ref: "#/components/schemas/VersionName" }
        refit:
          type: object
          description: What became of the model that this run fitted
          required: [outcome, reasons]
          properties:
            outcome: { enum: [promoted, waiting, superseded, one-off, failed] }
            version: { $ref: "#/components/schemas/VersionName" }
            reasons: { $ref: "#/components/schemas/Reasons" }
        result:
          type: object
          description: Keys in the bucket
          required: [manifest, metrics]
          properties:
            manifest: { type: string }
            metrics: { type: string }
            report: { type: string }
            scores: { type: string, description: A folder }
        release: { $ref: "#/components/schemas/Action" }
        redrive: { $ref: "#/components/schemas/Action" }
    Action:
      type: object
      required: [by, at]
      properties: { by: { type: string }, at: { $ref: "#/components/schemas/Time" } }
    Version:
      type: object
      required: [version, run, startedAt, gate, options, dataHash, rows]
      properties:
        version: { $ref: "#/components/schemas/VersionName" }
        run: { type: string }
        startedAt: { $ref: "#/components/schemas/Time" }
        gate:
          type: object
          required: [passed, reasons]
          properties: { passed: { type: boolean }, reasons: { $ref: "#/components/schemas/Reasons" } }
        options: { type: object, description: The config that it was fitted with }
        dataHash: { type: string }
        rows: { $ref: "#/components/schemas/Rows" }
        inputs: { type: array, items: { $ref: "#/components/schemas/StoredFile" } }
        model: { type: string, description: The key of its model.json }
    Current:
      type: object
      required: [version, pinned, history]
      properties:
        version: { $ref: "#/components/schemas/VersionName" }
        pinned: { type: boolean }
        history:
          type: array
          description: The last 100 changes, newest first
          items:
            type: object
            required: [action, version, by, at]
            properties:
              action: { enum: [refit, promote, rollback, pin, unpin] }
              version: { $ref: "#/components/schemas/VersionName" }
              by: { type: string, description: "The caller's ARN, or a refit's run" }
              at: { $ref: "#/components/schemas/Time" }
              reason: { type: string }
    Scored:
      type: object
      required: [score, observed, peerMedian, peerP90, flags, explanation]
      properties:
        id: { type: string }
        score: { $ref: "#/components/schemas/Score" }
        scoreLow: { $ref: "#/components/schemas/Score", description: "With scoreHigh, a 90% interval" }
        scoreHigh: { $ref: "#/components/schemas/Score" }
        observed: { type: number }
        peerMedian: { type: [number, "null"], description: Null where it overflows }
        peerP90: { type: [number, "null"] }
        flags: { type: array, items: { type: string } }
        explanation:
          type: object
          description: "`average`, `contributions` and `crossing` add up to the peers' median on `scale`"
          required: [scale, average, contributions, crossing, targets]
          properties:
            subject: { type: string, description: What the parts add up to }
            scale: { type: string }
            average: { type: number }
            contributions:
              type: array
              items: { type: object, properties: { term: { type: string }, value: { type: number } } }
            crossing: { type: number }
            targets:
              type: array
              description: Responses that would reach lower scores
              items: { type: object, properties: { score: { type: integer }, value: { type: [number, "null"] } } }
    Scorecard:
      type: object
      description: A driver who drove too little has only the id, the status and the distance
      required: [status, distance]
      properties:
        id: { type: string }
        status: { type: string, enum: [scored, too_little_driving] }
        distance: { type: number }
        score: { $ref: "#/components/schemas/Score" }
        habit: { $ref: "#/components/schemas/Score" }
        habitLow: { $ref: "#/components/schemas/Score" }
        habitHigh: { $ref: "#/components/schemas/Score" }
        credibility: { type: number }
        previousScore:
          { $ref: "#/components/schemas/Score", description: Where the driver was sent with `previous` totals }
        change: { type: string, enum: [better, steady, worse, new] }
        reasons: { type: array, items: { type: string } }
        behaviours: { type: object, additionalProperties: { $ref: "#/components/schemas/Scored" } }
    Rejected:
      type: object
      required: [rejected]
      properties:
        id: { type: string }
        rejected:
          type: object
          required: [column, value, reason]
          properties: { column: { type: string }, value: { type: string }, reason: { type: string } }
