import { expect, test } from "vitest";
import { findCatalogProblems } from "@/lib/core/catalog/problems/catalog-problems";
import { getRuleIds, readCatalogError, readValidCatalog } from "@/lib/core/catalog/testing/import-helpers";

const API = `
openapi: 3.0.3
paths:
  /pets/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: pets/get
      tags: [pets, other]
      summary: Get a pet
      description: By its id.
      parameters:
        - { name: id, in: query, schema: { type: string, nullable: true } }
        - { name: Authorization, in: header }
      responses:
        200: { content: { application/json: { schema: { $ref: "#/components/schemas/Unused" } } } }
    put:
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/Pet" } }
    post:
      operationId: upload
      requestBody:
        required: true
        content:
          text/plain: { schema: { $ref: "other.yaml#/Photo" } }
components:
  parameters:
    id: { name: id, in: path, description: The pet., schema: { type: integer, minimum: 0, exclusiveMinimum: true } }
  schemas:
    Pet:
      type: object
      required: [parent]
      properties:
        parent: { $ref: "#/components/schemas/Pet" }
    Unused: { type: string }
`;

const id = { type: "integer", exclusiveMinimum: 0, description: "The pet." };

test("one tool per operation, tags as servers, each with just the definitions that it needs", async () => {
  const { tools, notices, recognized } = await readValidCatalog(API);
  const parent = { $ref: "#/$defs/Pet" };
  expect(tools.slice(0, 2)).toEqual([
    {
      name: "pets_get",
      server: "pets",
      description: "Get a pet\n\nBy its id.",
      parameters: { type: "object", properties: { id, query_id: { type: ["string", "null"] } }, required: ["id"] },
    },
    {
      name: "put_pets_id",
      description: "PUT /pets/{id}",
      parameters: {
        type: "object",
        properties: { id, parent },
        required: ["id", "parent"],
        $defs: { Pet: { type: "object", required: ["parent"], properties: { parent } } },
      },
    },
  ]);
  expect(getRuleIds(notices)).toEqual(["operation-names"]);
  expect(recognized[0].description).toBe("OpenAPI operations, as YAML");
});

test("a reference to another file is a problem, and is not fetched", async () => {
  const problems = findCatalogProblems((await readValidCatalog(API)).tools);
  expect(problems).toMatchObject([{ rule: "remote-reference", tool: "upload" }]);
});

test("Swagger 2 and a description with no operations say so", async () => {
  expect((await readCatalogError({ swagger: "2.0", paths: {} })).message).toContain("Convert it to OpenAPI 3");
  expect((await readCatalogError({ openapi: "3.1.0", paths: {} })).message).toContain("no operations");
});

test("readOnly, an optional body, nullable beside allOf, a referenced media type and 3.2's operations", async () => {
  const createSchemaReference = (name) => ({ $ref: `#/components/schemas/${name}` });
  const createRequestBody = (required) => ({
    required,
    content: { "application/json": { $ref: "#/components/mediaTypes/pet" } },
  });
  const { tools } = await readValidCatalog({
    openapi: "3.2.0",
    paths: {
      "/pets": {
        query: { requestBody: createRequestBody(true) },
        additionalOperations: { COPY: { requestBody: createRequestBody(false) } },
      },
    },
    components: {
      mediaTypes: { pet: { schema: createSchemaReference("Pet") } },
      schemas: {
        Id: { type: "string", readOnly: true },
        Owner: { required: ["id"], properties: { id: createSchemaReference("Id") } },
        Pet: {
          required: ["id", "owner"],
          properties: {
            id: createSchemaReference("Id"),
            owner: { nullable: true, allOf: [createSchemaReference("Owner")] },
          },
        },
      },
    },
  });
  const optional = {
    type: "object",
    properties: { owner: { anyOf: [{ allOf: [{ $ref: "#/$defs/Owner" }] }, { type: "null" }] } },
    $defs: { Owner: { required: [], properties: {} } },
  };
  expect(tools.map(({ name, parameters }) => [name, parameters])).toEqual([
    ["query_pets", { ...optional, required: ["owner"] }],
    ["COPY_pets", optional],
  ]);
});
