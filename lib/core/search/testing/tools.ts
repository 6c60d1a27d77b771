export function createTestTool(name, description, properties = {}, extra = {}) {
  return { name, description, parameters: { type: "object", properties }, ...extra };
}

const createStringSchema = (description) => ({ type: "string", description });

export const TOOLS = [
  createTestTool("merge_pull_request", "Merge a pull request in a repository.", {
    number: createStringSchema("Which one"),
  }),
  createTestTool("create_pull_request", "Create a pull request in a repository."),
  createTestTool("list_pull_requests", "List pull requests.", { order: createStringSchema("Sort direction") }),
  createTestTool("create_issue", "Create an issue in a repository."),
  createTestTool("search_issues", "Search issues by keyword."),
  createTestTool("list_branches", "List the branches of a repository."),
  createTestTool("create_directory", "Create a directory on disk."),
  createTestTool("get_me", "Get the authenticated user."),
  createTestTool("click", "Click an element on the page."),
  createTestTool("takeScreenshot", "Save a picture of the page.", { format: { enum: ["png", "webp"] } }),
  createTestTool("get_weather", "Get the current weather for a city.", { city: createStringSchema("Its name") }),
  createTestTool("stockquote", "Live numbers from Wall Street."),
  createTestTool("create_refund", "为已支付的订单发起退款申请。"),
  createTestTool("send_email", "Send an email.", {}, { server: "postbox" }),
];
