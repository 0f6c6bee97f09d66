openapi: 3.0.3
info: {title: Kennel, version: "1"}
paths:
  /dogs:
    get:
      operationId: findDogs
      security: [{basic: []}]
      parameters:
        - {name: tags, in: query, required: true, schema: {type: array, minItems: 2, items: {type: string}}}
        - {name: ids, in: query, required: true, explode: false, schema: {$ref: "#/components/schemas/Numbers"}}
        - {name: sizes, in: query, required: true, style: pipeDelimited, explode: false, schema: {$ref: "#/components/schemas/Numbers"}}
        - name: where
          in: query
          style: deepObject
          explode: true
          schema: {type: object, required: [age], properties: {age: {type: integer}}}
      responses: {"200": {$ref: "#/components/responses/Dog"}}
    post:
      operationId: addDog
      security: [{bearer: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Dog"}}}
      responses: {"201": {$ref: "#/components/responses/Dog"}}
  /dogs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getDog
      security: [{key: []}]
      parameters:
        - {name: X-Trace, in: header, required: true, schema: {type: array, minItems: 2, items: {type: string}}}
        - {name: theme, in: cookie, required: true, schema: {type: string, enum: [dark]}}
      responses: {"200": {$ref: "#/components/responses/Dog"}}
    patch:
      operationId: renameDog
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [name]
              properties: {name: {type: string, enum: [Rex & Co]}, nicknames: {type: array, minItems: 2, items: {type: string}}}
            encoding: {nicknames: {style: form, explode: false, allowReserved: true}}
      responses: {"204": {description: Renamed.}}
    put:
      operationId: addPhoto
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: {type: object, required: [caption, photo], properties: {caption: {type: string}, photo: {type: string, format: binary}}}
      responses: {"204": {description: Added.}}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
  responses:
    Dog:
      description: A dog.
      content: {application/json: {schema: {$ref: "#/components/schemas/Dog"}, example: {id: 7, name: Rex}}}
  schemas:
    Numbers: {type: array, minItems: 2, items: {type: integer}}
    Dog:
      type: object
      required: [name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
        age: {type: integer, nullable: true}
        born: {type: string, format: date}
        mother: {$ref: "#/components/schemas/Dog"}
  securitySchemes:
    key: {type: apiKey, in: query, name: key}
    basic: {type: http, scheme: basic}
    bearer: {type: http, scheme: bearer}
