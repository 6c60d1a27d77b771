// Systems that a tool operates on and that a query may name. Each entry lists the names of one system; words after a
// colon do not name it, but indicate that a tool may support it.

export const SERVICES = `
github; gitlab; bitbucket; jira: atlassian; confluence: atlassian; trello; asana; clickup; notion; airtable; obsidian
slack; discord; telegram; whatsapp; twilio; gmail: google email; outlook: microsoft email; zendesk; intercom
salesforce; hubspot; stripe; paypal; shopify; quickbooks; figma; dropbox; sharepoint; onedrive
sentry; datadog; grafana; pagerduty; splunk; jenkins; vercel; netlify; heroku; cloudflare; supabase; firebase
spotify; youtube; twitter; reddit; linkedin; instagram; facebook
`;

/** These are also what people search for and write about, as in "search python code". */
export const TECHNOLOGIES = `
postgres postgresql psql: sql; mysql mariadb: sql; sqlite: sql; bigquery: sql; snowflake: sql; sql: postgres postgresql mysql sqlite
mongodb mongo; redis; elasticsearch; kafka; kubernetes k8s kubectl; docker; terraform; aws s3 ec2; azure; gcp
shell bash zsh powershell terminal; ssh; python: interpreter sandbox shell bash
`;

/** A tool of one of these belongs to it, but a query that names one may be about any site or file. */
export const PLATFORMS = "browser chrome firefox playwright puppeteer devtools javascript filesystem";
