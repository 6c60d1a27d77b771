import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

// An MCP server with 120 generated tools of about 250 tokens each. A call returns its name and arguments.

const ENTITIES = `order invoice customer product refund shipment coupon supplier warehouse review subscription payment
  ticket catalog carrier contract campaign voucher employee store`.split(/\s+/);
const ACTIONS = ["get", "list", "create", "update", "archive", "export"];

const tools = ENTITIES.flatMap((entity) =>
  ACTIONS.map((action) => ({
    name: `${action}_${entity}`,
    description: `Runs the ${action} operation on ${entity} records of the shop, and returns the affected records as JSON.`,
    inputSchema: {
      type: "object" as const,
      properties: {
        id: { type: "string", description: `The id of the ${entity}, as it appears in the shop's admin console.` },
        region: { type: "string", enum: ["eu", "us", "apac"], description: `The region that stores the ${entity}.` },
        status: { type: "string", enum: ["draft", "open", "closed"], description: "Matches only this status." },
        since: { type: "string", description: "Matches only records changed after this ISO 8601 timestamp." },
        until: { type: "string", description: "Matches only records changed before this ISO 8601 timestamp." },
        fields: { type: "array", items: { type: "string" }, description: "The fields to return. The default is all." },
        limit: { type: "integer", description: "The maximum number of records to return, from 1 to 100." },
        cursor: { type: "string", description: "The cursor from the previous page, to continue after it." },
      },
      required: ["id"],
    },
  })),
);

const server = new Server({ name: "shop", version: "1.0.0" }, { capabilities: { tools: {} } });
server.setRequestHandler("tools/list", () => ({ tools }));
server.setRequestHandler("tools/call", ({ params }) => ({
  content: [{ type: "text", text: `shop ran ${params.name} on ${params.arguments?.id}` }],
}));
await server.connect(new StdioServerTransport());
