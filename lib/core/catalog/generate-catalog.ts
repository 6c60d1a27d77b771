import type { JsonObject } from "@/lib/core/json/value";
import { SYNTHETIC_PREFIX, type Tool } from "./tool";

const DOMAINS = {
  billing: "invoice,refund,subscription,credit note,payout,coupon",
  support: "ticket,macro,escalation,help article,satisfaction survey,callback",
  sales: "lead,opportunity,quote,territory,sales forecast,contact",
  warehouse: "shipment,pallet,stock count,purchase order,return label,supplier",
  people: "employee,leave request,job posting,candidate,performance review,timesheet",
  cloud: "virtual machine,snapshot,load balancer,firewall rule,storage bucket,certificate",
  code: "repository,merge request,release,pipeline,code review,deploy key",
  monitoring: "alert,dashboard,incident,on-call shift,uptime check,log filter",
  marketing: "campaign,audience,newsletter,landing page,advert,webinar",
  legal: "contract,clause,signature request,trademark,legal hold,consent record",
  travel: "flight booking,hotel stay,car rental,itinerary,visa application,expense claim",
  facilities: "meeting room,desk,visitor pass,repair order,parking permit,lease",
  analytics: "data set,report,metric,experiment,cohort,scheduled query",
  identity: "user account,role,access request,service token,login session,audit trail",
  learning: "course,lesson,quiz,enrolment,transcript,study group",
  media: "video,playlist,caption track,image,podcast episode,live stream",
};

/** Past the first 1,152 tools, the same services repeat for each of these offices. */
const OFFICES =
  "amsterdam,bogota,cairo,denver,edinburgh,fukuoka,geneva,helsinki,istanbul,jakarta,kigali,lisbon,mumbai,nairobi,oslo,perth,quito";

const createStringSchema = (description: string, extraKeywords?: JsonObject): JsonObject => ({
  type: "string",
  description,
  ...extraKeywords,
});

/** `%` is a placeholder for the record type. */
const FIELDS = {
  id: createStringSchema("The id of the %, as the list and search tools return it."),
  title: createStringSchema("A short title for the %, shown in lists and notifications.", { maxLength: 200 }),
  notes: createStringSchema("Longer notes about the %. Markdown is accepted, and a mention notifies that person."),
  query: createStringSchema("Words to look for in the title and notes of each %. Put an exact phrase in quotes."),
  owner: createStringSchema("The email address of the person responsible for the %. They must be in the workspace."),
  status: createStringSchema("Where the % stands in its workflow.", {
    enum: ["draft", "open", "waiting", "done", "archived"],
  }),
  labels: { type: "array", items: { type: "string" }, description: "Labels on the %. An unknown label is an error." },
  since: createStringSchema("Only a % changed at or after this time, in ISO 8601.", { format: "date-time" }),
  due: createStringSchema("The day by which the % must be dealt with, as YYYY-MM-DD.", { format: "date" }),
  limit: { type: "integer", minimum: 1, maximum: 100, description: "The most results on one page. The default is 25." },
  cursor: createStringSchema("The cursor from the previous page. Leave it out to start from the first %."),
  format: createStringSchema("The kind of file to write the % to.", { enum: ["csv", "json", "pdf", "xlsx"] }),
  reason: createStringSchema("Why this is being done. It is kept in the history of the % and cannot be edited."),
  comment: createStringSchema("The text of the comment. Everyone who follows the % can read it."),
  notify: { type: "boolean", description: "Whether to email the people who follow the %. The default is true." },
  revision: { type: "integer", description: "The revision last read. The call fails if the % has changed since." },
  workspace: createStringSchema("The workspace that holds the %. The default is the caller's own workspace."),
};

type FieldName = keyof typeof FIELDS;

/** The first field of each action is required, except for "list". */
const ACTIONS: [verb: string, description: string, fields: FieldName[]][] = [
  ["get", "Get one % by its id, with its owner, status and labels.", ["id", "revision"]],
  ["list", "List each %, newest first, a page at a time.", ["status", "owner", "labels", "since", "limit", "cursor"]],
  ["search", "Search for a matching % by words, ranked by relevance.", ["query", "status", "since", "limit", "cursor"]],
  ["create", "Create a new % and return its id.", ["title", "notes", "owner", "status", "labels", "due", "notify"]],
  [
    "update",
    "Change an existing %. Fields left out keep their values.",
    ["id", "title", "notes", "status", "labels", "due", "revision"],
  ],
  ["delete", "Delete one % for good, with its comments.", ["id", "reason", "revision", "notify"]],
  ["assign", "Assign one % to a person, replacing its owner.", ["id", "owner", "due", "reason", "notify"]],
  ["approve", "Approve one % that is waiting for a decision.", ["id", "reason", "revision", "notify"]],
  ["archive", "Archive one %, hiding it from lists without deleting it.", ["id", "reason", "revision", "notify"]],
  ["duplicate", "Copy one % into a new draft.", ["id", "title", "owner", "labels", "due"]],
  ["export", "Export one % as a file and return a download link.", ["id", "format", "since", "notify"]],
  ["comment_on", "Add a comment to one %.", ["id", "comment", "labels", "notify"]],
];

function* generateAllTools(): Generator<Tool> {
  for (const office of ["", ...OFFICES.split(",")]) {
    for (const [domain, records] of Object.entries(DOMAINS)) {
      const service = office ? `${domain} service of the ${office} office` : `${domain} service`;
      for (const record of records.split(",")) {
        for (const [verb, description, fields] of ACTIONS) {
          const fillTemplate = (template: unknown): string => String(template).replaceAll("%", record);
          const properties = [...fields, "workspace" as const].map((field) => [
            field,
            { ...FIELDS[field], description: fillTemplate(FIELDS[field].description) },
          ]);
          yield {
            name: `${office} ${verb} ${record}`.trim().replace(/\W/g, "_"),
            server: [SYNTHETIC_PREFIX + domain, office].filter(Boolean).join("-"),
            description: `${fillTemplate(description)} It acts in the ${service}, with the caller's permissions. A synthetic tool.`,
            parameters: {
              type: "object",
              properties: Object.fromEntries(properties),
              required: verb === "list" ? [] : fields.slice(0, 1),
            },
          };
        }
      }
    }
  }
}

/** The first `count` tools of a fictional company. Deterministic, and similar in size to the tools of real servers. */
export function generateCatalog(count: number): Tool[] {
  const tools: Tool[] = [];
  for (const tool of generateAllTools()) {
    if (tools.length >= count) break;
    tools.push(tool);
  }
  return tools;
}
