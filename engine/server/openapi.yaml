openapi: 3.0.3
info:
  title: Kindred
  version: "1"
  description: >-
    Recommendations from one revision of a model. Ids are strings; escape them in paths.
    Lists are ordered by score, then by id, and every option applies before the cut to n.
    Each reply names its revision in the Kindred-Revision header.
servers:
  - {url: /, description: The server that gave this document.}
  - url: http://{model}.{namespace}.svc
    description: A model's Service, from within the cluster.
    variables: {model: {default: movies}, namespace: {default: default}}
security: [{token: []}]

paths:
  /v1/users/{id}/recommendations:
    parameters: &arms [{$ref: "#/components/parameters/arm"}, {$ref: "#/components/parameters/key"}]
    get:
      operationId: recommendForUser
      summary: Recommendations for a user. An unknown user gets popular items.
      parameters:
        - &id {$ref: "#/components/parameters/id"}
        - &idParameter {name: id, in: query, description: "The id, where the path has - in its place. Clients resolve the ids . and .. in a path.", schema: {type: string}}
        - &n {$ref: "#/components/parameters/n"}
        - &offset {$ref: "#/components/parameters/offset"}
        - &exclude {$ref: "#/components/parameters/exclude"}
        - &only {$ref: "#/components/parameters/only"}
        - &filter {$ref: "#/components/parameters/filter"}
        - &cap {$ref: "#/components/parameters/cap"}
        - &boost {$ref: "#/components/parameters/boost"}
        - &fields {$ref: "#/components/parameters/fields"}
        - &repeats {$ref: "#/components/parameters/repeats"}
        - {name: fallback, in: query, schema: {$ref: "#/components/schemas/fallback"}}
        - {name: explain, in: query, schema: {$ref: "#/components/schemas/explain"}}
        - {name: minDeviation, in: query, schema: {$ref: "#/components/schemas/minDeviation"}}
        - {name: new, in: query, schema: {$ref: "#/components/schemas/new"}}
      responses: &list
        "200":
          description: A page of the list.
          content: {application/json: {schema: {$ref: "#/components/schemas/List"}}}
        "400": &problem {$ref: "#/components/responses/Problem"}
        "401": *problem
        "503": &overloaded {$ref: "#/components/responses/Unavailable"}
        default: *problem
    post:
      operationId: recommendForUserByPost
      summary: The same, with the options in the body.
      parameters: [*id, *idParameter]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: &itemOptions
                  <<: &listOptions
                    <<: &armOptions
                      arm: {$ref: "#/components/schemas/arm"}
                      key: {$ref: "#/components/schemas/key"}
                    "n": {$ref: "#/components/schemas/n"}
                    offset: {$ref: "#/components/schemas/offset"}
                    exclude: {$ref: "#/components/schemas/exclude"}
                    only: {$ref: "#/components/schemas/only"}
                  filter: {$ref: "#/components/schemas/filter"}
                  cap: {$ref: "#/components/schemas/cap"}
                  boost: {$ref: "#/components/schemas/boost"}
                  fields: {$ref: "#/components/schemas/fields"}
                repeats: {$ref: "#/components/schemas/repeats"}
                fallback: {$ref: "#/components/schemas/fallback"}
                explain: {$ref: "#/components/schemas/explain"}
                minDeviation: {$ref: "#/components/schemas/minDeviation"}
                new: {$ref: "#/components/schemas/new"}
      responses: *list

  /v1/recommendations:
    parameters: *arms
    post:
      operationId: recommend
      summary: Recommendations for a basket, or for a user with their latest events.
      requestBody:
        content:
          application/json:
            example: {user: "196", history: [{item: "50", value: 5}], "n": 10}
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: &body
                  <<: *armOptions
                  user: {$ref: "#/components/schemas/user"}
                  history: {$ref: "#/components/schemas/history"}
                  offset: {$ref: "#/components/schemas/offset"}
                  exclude: {$ref: "#/components/schemas/exclude"}
                  filter: {$ref: "#/components/schemas/filter"}
                  cap: {$ref: "#/components/schemas/cap"}
                  boost: {$ref: "#/components/schemas/boost"}
                  fields: {$ref: "#/components/schemas/fields"}
                  fallback: {$ref: "#/components/schemas/fallback"}
                  explain: {$ref: "#/components/schemas/explain"}
                  minDeviation: {$ref: "#/components/schemas/minDeviation"}
                "n": {$ref: "#/components/schemas/n"}
                only: {$ref: "#/components/schemas/only"}
                repeats: {$ref: "#/components/schemas/repeats"}
                new: {$ref: "#/components/schemas/new"}
      responses: *list

  /v1/rank:
    parameters: *arms
    post:
      operationId: rank
      summary: The given items, best first for a user or a basket.
      description: >-
        Items that the model scores come first, then the others by popularity, then those that it does
        not know, as given. A filter, or turning the fallback off, drops the unknown ones.
      requestBody:
        required: true
        content:
          application/json:
            example: {user: "196", items: ["50", "181", "100"]}
            schema:
              type: object
              additionalProperties: false
              required: [items]
              properties:
                <<: *body
                items: {type: array, items: {type: string}, maxItems: 1000, description: The ids to put in order.}
                "n": {type: integer, minimum: 1, maximum: 1000, description: The size of the page; all by default.}
                repeats: {type: boolean, default: true, description: Keep the items that are in the history.}
      responses: *list

  /v1/items/{id}/similar:
    parameters: *arms
    get:
      operationId: similarItems
      summary: The items that go with an item, come next after it, or are like it.
      parameters: [*id, *idParameter, *n, *offset, *exclude, *only, *filter, *cap, *boost, *fields,
        {name: fallback, in: query, schema: &noFallback {type: boolean, default: false, description: Fill the list with popular items.}},
        {name: by, in: query, schema: {$ref: "#/components/schemas/by"}}]
      responses: &listOrMissing
        <<: *list
        "404": *problem
    post:
      operationId: similarItemsByPost
      summary: The same, with the options in the body.
      parameters: [*id, *idParameter]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: *itemOptions
                fallback: *noFallback
                by: {$ref: "#/components/schemas/by"}
      responses: *listOrMissing

  /v1/users/{id}/predictions/{item}:
    parameters: *arms
    get:
      operationId: predict
      summary: The rating that a user would give an item. An unknown user counts as an average one.
      parameters: [*id, *idParameter, {name: item, in: path, required: true, schema: {type: string}},
        {name: item, in: query, description: "The item's id, where the path has - in its place.", schema: {type: string}}]
      responses:
        <<: *listOrMissing
        "200":
          description: The prediction.
          content: {application/json: {schema: {$ref: "#/components/schemas/Prediction"}}}

  /v1/popular:
    parameters: *arms
    get:
      operationId: popular
      summary: The items with the most users.
      parameters: &popularity [*n, *offset, *exclude, *only, *filter, *cap, *boost, *fields,
        {name: user, in: query, schema: &withoutUser {type: string, description: Leave out this user's items.}}]
      responses: *list
    post:
      operationId: popularByPost
      summary: The same, with the options in the body.
      requestBody: &popularityBody
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: *itemOptions
                user: *withoutUser
      responses: *list

  /v1/trending:
    parameters: *arms
    get:
      operationId: trending
      summary: The items with the most recent activity. Not found if the data has no times.
      parameters: *popularity
      responses: *listOrMissing
    post:
      operationId: trendingByPost
      summary: The same, with the options in the body.
      requestBody: *popularityBody
      responses: *listOrMissing

  /v1/items:
    parameters: *arms
    get:
      operationId: searchItems
      summary: Items by id or title. Whole titles come first, then whole words, then parts of words, each by popularity.
      parameters: [*n, *offset, *exclude, *only, *filter, *cap, *boost, *fields,
        {name: q, in: query, schema: &words {type: string, maxLength: 1000, description: "Words that must all occur, whatever their case and accents."}}]
      responses: *list
    post:
      operationId: setItems
      summary: Adds items or changes them, until a later catalogue is built in. Needs live.
      requestBody:
        required: true
        content:
          application/json:
            example: {items: [{id: "50", available: false}, {id: "1700", title: Arrival, attributes: {genre: [Drama, Sci-Fi]}}]}
            schema:
              type: object
              additionalProperties: false
              required: [items]
              properties:
                <<: *armOptions
                items: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/ItemChange"}}
      responses: &written
        <<: *list
        "200":
          description: The write is stored. It counts now in this server, and within 3 seconds in all.
          content: {application/json: {schema: {$ref: "#/components/schemas/Written"}}}
        "403": *problem

  /v1/events:
    parameters: *arms
    post:
      operationId: addEvents
      summary: Adds events to their users' histories, all or none. Needs live.
      requestBody:
        required: true
        content:
          application/json:
            example: {events: [{user: "196", item: "50", id: click-7}]}
            schema:
              type: object
              additionalProperties: false
              required: [events]
              properties:
                <<: *armOptions
                events: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Event"}}
      responses: *written

  /v1/users/{id}:
    parameters: *arms
    delete:
      operationId: eraseUser
      summary: Erases what a user has done so far, from every revision's answers and from later builds. Needs live.
      parameters: [*id, *idParameter]
      responses: *written

  /v1/search:
    parameters: *arms
    post:
      operationId: searchItemsByPost
      summary: The same as GET /v1/items, with the options in the body.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: *itemOptions
                q: *words
      responses: *list

  /v1/model:
    parameters: *arms
    get:
      operationId: model
      summary: The revision's size, settings and quality.
      responses:
        <<: *list
        "200":
          description: The model's card.
          content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}

  /v1/users/{id}/similar:
    parameters: *arms
    get:
      operationId: similarUsers
      summary: A user's nearest users. Needs serving.listUsers.
      parameters: [*id, *idParameter, *n, *offset, *exclude, *only]
      responses: &optIn
        <<: *listOrMissing
        "403": *problem
    post:
      operationId: similarUsersByPost
      summary: The same, with the options in the body.
      parameters: [*id, *idParameter]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: *listOptions
      responses: *optIn

  /v1/items/{id}/audience:
    parameters: *arms
    get:
      operationId: audience
      summary: The users for whom an item scores highest. Needs serving.listUsers.
      parameters: [*id, *idParameter, *n, *offset, *exclude, *only, *repeats]
      responses: *optIn
    post:
      operationId: audienceByPost
      summary: The same, with the options in the body.
      parameters: [*id, *idParameter]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: *listOptions
                repeats: {$ref: "#/components/schemas/repeats"}
      responses: *optIn

  /v1/users/{id}/history:
    parameters: *arms
    get:
      operationId: history
      summary: A user's items, with their values as scores. Needs serving.listUsers.
      parameters: [*id, *idParameter, *n, *offset, *exclude, *only, *filter, *cap, *boost, *fields]
      responses: *optIn
    post:
      operationId: historyByPost
      summary: The same, with the options in the body.
      parameters: [*id, *idParameter]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                <<: *itemOptions
      responses: *optIn

  /healthz:
    get:
      operationId: healthy
      summary: Whether the process answers.
      security: []
      responses: &probe
        "200":
          description: It does.
          content:
            application/json:
              schema:
                type: object
                required: [revision, status]
                properties: {revision: {type: string}, status: {type: string, enum: [ok]}}
        default: *problem

  /readyz:
    get:
      operationId: ready
      summary: Whether the server wants requests.
      security: []
      responses:
        <<: *probe
        "503": *overloaded

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus, unless they have a port of their own, as in a cluster.
      security: []
      responses:
        "200": {description: The metrics., content: {text/plain: {}}}
        default: *problem

  /openapi.json:
    get:
      operationId: openAPI
      summary: This document.
      security: []
      responses:
        "200": {description: The document., content: {application/json: {schema: {type: object}}}}
        default: *problem

  /:
    get:
      operationId: explorer
      summary: The explorer, a page that asks for the token.
      security: []
      responses:
        "200": {description: The page., content: {text/html: {}}}
        default: *problem

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    "n": {name: "n", in: query, schema: {$ref: "#/components/schemas/n"}}
    offset: {name: offset, in: query, schema: {$ref: "#/components/schemas/offset"}}
    exclude: {name: exclude, in: query, schema: {$ref: "#/components/schemas/exclude"}}
    # An array would not do: clients leave an empty one out of a URL, and would then get every item in place of none.
    only:
      {name: only, in: query, allowEmptyValue: true, schema: {type: string},
       description: "Leave out all other ids, given as a,b. The empty text leaves out all. The POST form takes an array."}
    arm: {name: arm, in: query, schema: {$ref: "#/components/schemas/arm"}}
    key: {name: key, in: query, schema: {$ref: "#/components/schemas/key"}}
    filter: {name: filter, in: query, schema: {$ref: "#/components/schemas/filter"}}
    cap: {name: cap, in: query, schema: {$ref: "#/components/schemas/cap"}}
    boost: {name: boost, in: query, schema: {$ref: "#/components/schemas/boost"}}
    fields: {name: fields, in: query, schema: {$ref: "#/components/schemas/fields"}}
    repeats: {name: repeats, in: query, schema: {$ref: "#/components/schemas/repeats"}}

  responses:
    Problem:
      description: What is wrong, as an RFC 9457 document.
      content: &document {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unavailable:
      description: The server is overloaded or shutting down, or cannot write to the live log.
      headers: {Retry-After: {required: true, schema: {type: integer}, description: Seconds to wait.}}
      content: *document

  schemas:
    "n": {type: integer, minimum: 1, maximum: 1000, default: 10, description: The size of the page.}
    offset: {type: integer, minimum: 0, maximum: 10000, default: 0, description: The number of results before the page.}
    exclude: {type: array, items: {type: string}, maxItems: 10000, description: "Ids to leave out. In a query, also a,b."}
    only: {type: array, items: {type: string}, maxItems: 10000, description: "Leave out all other ids. An empty array leaves out all."}
    filter:
      {type: array, items: {type: string}, maxItems: 32,
       description: "Conditions on the catalogue that must all hold: genre:Comedy|Drama, brand!=Acme, price<20."}
    cap: {type: array, items: {type: string}, maxItems: 32, description: "The most results that may share a value: brand:2."}
    boost: {type: array, items: {type: string}, maxItems: 32, description: "A condition and a factor for the score: genre:Comedy^1.5."}
    fields: {type: array, items: {type: string}, description: "The catalogue's fields to return, such as title, or * for all."}
    repeats: {type: boolean, default: false, description: Also list what is already in the history.}
    fallback: {type: boolean, default: true, description: Fill the list with popular items.}
    explain: {type: boolean, default: false, description: Say why each result is listed.}
    minDeviation: {type: number, description: "With ranking by prediction, list only items predicted more than this above the mean."}
    new: {type: integer, minimum: 0, maximum: 1000, default: 0, description: The places at the end of each page that are kept for items with few or no users.}
    by:
      {type: string, enum: [together, next, alike],
       description: "Had by the same users, had soon afterwards, or alike in attributes and title. Without it: together or, if there are none, alike."}
    arm: {type: string, enum: [pinned, canary], description: "The arm of a canary that should answer. With no canary, the one revision answers both."}
    key: {type: string, description: "Chooses a canary's arm for a request with no user, such as by a session's id. Without either, the pinned arm answers."}
    user: {type: string, description: The user whose stored history counts.}
    history:
      type: array
      maxItems: 10000
      description: Events since the build, oldest first. Unknown items are skipped.
      items:
        type: object
        additionalProperties: false
        required: [item]
        properties: &event
          item: {type: string}
          value: {type: number, minimum: -1.0e+12, maximum: 1.0e+12, description: "A rating or a quantity. Without one, the item counts as liked."}
          event: {type: string, description: "The kind of event, as the data set names it."}
          time: {description: "RFC 3339, or Unix seconds. Without it, the event has just happened.", oneOf: [{type: string, format: date-time}, {type: number}]}

    Event:
      type: object
      additionalProperties: false
      required: [user, item]
      properties:
        <<: *event
        user: {type: string}
        id: {type: string, maxLength: 1024, description: "Any text that no other event has. Events with the same id count once, so a retry is safe."}
        revision: {type: string, description: The revision whose list led to the event.}
    ItemChange:
      type: object
      additionalProperties: false
      required: [id]
      description: What it leaves out stays as it is.
      properties:
        id: {type: string}
        title: {type: string}
        available: {type: boolean, description: "With false, the item is in no list."}
        attributes: {type: object, additionalProperties: {type: array, items: {type: string}}, description: Each replaces the values of that attribute.}
    Written:
      type: object
      additionalProperties: false
      required: [revision, accepted]
      properties:
        revision: {type: string}
        accepted: {type: integer, description: "The events, items or users in the request."}
        duplicates: {type: integer, description: The events among them that this server knew by their ids.}

    List:
      type: object
      additionalProperties: false
      required: [revision, items]
      properties:
        revision: {type: string}
        items: {type: array, items: {$ref: "#/components/schemas/Result"}}
    Result:
      type: object
      additionalProperties: false
      required: [id, score, source]
      properties:
        <<: &described
          id: {type: string}
          title: {type: string}
          attributes: {type: object, additionalProperties: {type: array, items: {type: string}}}
        score: {type: number, description: Comparable only among the results of one source in one list.}
        source: {type: string, enum: [neighbours, popular, trending, new, alike, history, unknown]}
        explanation: {$ref: "#/components/schemas/Explanation"}
    Explanation:
      type: object
      additionalProperties: false
      required: [because, remainder]
      description: The contributions and the remainder add up to the score.
      properties:
        because:
          type: array
          maxItems: 5
          description: The items of the user's own history that add most.
          items:
            type: object
            additionalProperties: false
            required: [id, value, contribution]
            properties:
              <<: *described
              value: {type: number, description: The item's value in the history.}
              contribution: {type: number}
        remainder: {type: number}
        signals:
          type: object
          description: Under ranking by blend, the same score divided among its signals, such as next, repeat, popular and trending.
          additionalProperties: {type: number}
    Prediction:
      type: object
      additionalProperties: false
      required: [revision, user, item, rating, raw, support]
      properties:
        revision: {type: string}
        user: {type: string}
        item: {type: string}
        rating: {type: number, description: Within the scale.}
        raw: {type: number, description: Before clipping to the scale.}
        support: {type: integer, description: The number of neighbours that it rests on.}
    Model:
      type: object
      additionalProperties: false
      required: [revision, created, users, items, interactions, settings, dataset, scale, fields, trending, listUsers]
      properties:
        revision: {type: string}
        created: {type: string, format: date-time}
        users: {type: integer}
        items: {type: integer}
        interactions: {type: integer}
        settings:
          type: object
          properties:
            mode: {type: string, enum: [item, user]}
            similarity: {type: object, properties: {name: {type: string}, params: {type: object, additionalProperties: {type: string}}}}
            k: {type: integer}
            weights: {type: string}
            lambda: {type: number}
            dropout: {type: number}
            damping: {type: number}
            ranking: {type: string}
            predictor: {type: object, properties: {method: {type: string}, k: {type: integer}}}
        dataset:
          type: object
          description: The data set's settings that were set, and its `values` and `duplicates`. Excluded users are only counted.
          additionalProperties: {type: string}
        scale: {type: object, properties: {min: {type: number}, max: {type: number}}}
        evaluation:
          type: object
          description: Quality on held-out data, beside that of recommending popular items.
          properties:
            protocol: {type: string}
            users: {type: integer}
            metrics: &metrics {type: object, nullable: true, additionalProperties: {type: number}}
            popularity: *metrics
            trending: *metrics
            frequent: *metrics
            from: {type: string, format: date-time, description: The cut-off of a split by date.}
            sampled: {type: boolean, description: The model that was measured had learnt from only some of the users.}
            notes: {type: array, items: {type: string}}
        notEvaluated: {type: string, description: Why there is no evaluation.}
        tuned: {type: boolean, description: A search chose some of the settings.}
        blend:
          type: object
          description: Under ranking by blend, how it was fitted.
          properties:
            cases: {type: integer, description: "The examples that fitted the weights. With 0, they are the defaults."}
            shares: &shares {type: object, additionalProperties: {type: number}, description: Each signal's part in the best scores.}
            repeatShares: *shares
        fields: {type: array, items: {type: string}, description: The catalogue's fields.}
        trending: {type: boolean, description: Whether /v1/trending answers.}
        listUsers: {type: boolean, description: Whether the routes that list users answer.}
        live: {type: boolean, description: Whether the routes that write answer.}
        canary:
          type: object
          description: The revision that answers a share of the users, while there is one.
          required: [revision, percent]
          properties: {revision: {type: string}, percent: {type: integer}}
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, status, detail, revision]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        parameter: {type: string, description: The parameter that is wrong.}
        revision: {type: string}
