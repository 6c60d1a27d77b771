/** What developers type, and the words that it stands for. Each is read in both directions. */
export const SHORTHAND = `
pr: pull request; mr: merge request; repo: repository; org: organization; gh: github; ci: workflow; cicd: pipeline;
dir: directory; cwd: current directory; fs: file system; readme: file contents;
db: database; sql: database query; k8s: kubernetes; kube: kubernetes; vm: virtual machine; ns: namespace; env: environment;
config: configuration; cfg: configuration; var: variable; param: parameter; arg: argument; fn: function; func: function;
js: javascript; ts: typescript; py: python; md: markdown; regex: regular expression; cmd: command; exec: execute;
eval: evaluate; init: initialize; del: delete; msg: message; dm: direct message; sms: text message; img: image;
pic: picture; vid: video; doc: document; docs: documentation; info: information; stats: statistics; perf: performance;
auth: authentication; creds: credentials; mfa: multi factor authentication; perm: permission;
admin: administrator; acct: account; addr: address; app: application; pkg: package; lib: library; dep: dependency;
vuln: vulnerability; cve: security advisory; a11y: accessibility; i18n: translation; ui: user interface; nav: navigate;
btn: button; xhr: network request; ajax: network request; req: request; resp: response; err: error; notif: notification;
calc: calculate; avg: average; max: maximum; min: minimum; num: number; qty: quantity; temp: temperature; tz: time zone;
cal: calendar; appt: appointment; mtg: meeting; txn: transaction; fx: currency exchange; forex: currency exchange;
crypto: cryptocurrency; ocr: extract text image; tts: text speech; stt: speech text; ai: artificial intelligence;
ml: machine learning; nlp: natural language; seo: search engine optimization; crm: customer relationship; kb: knowledge base;
hr: human resources; cv: resume; pto: time off; ooo: out office; eta: arrival time; geo: location; lat: latitude;
lon: longitude; lng: longitude; ac: air conditioner; tv: television; ad: advertisement; promo: promotion; sync: synchronize;
spec: specification; prod: production; dev: development; ver: version; desc: description; attr: attribute; prop: property;
col: column; idx: index; src: source; dest: destination; cert: certificate; lb: load balancer; subtask: sub issue;
whoami: authenticated user; unstar: remove star; unassign: remove assignee; unlink: remove link; unpin: remove pin; signin: login;
mrr: monthly revenue; arr: annual revenue; kpi: metric; csat: customer satisfaction; nps: satisfaction score; sku: product;
rma: return; kyc: verify identity; sso: login; iam: permission; acl: permission; tls: certificate; ssl: certificate;
cdn: cache; etl: data pipeline; cron: schedule; sev1: incident; faq: help article; rsvp: respond invitation; signup: register; logout: sign out; todo: task; math: mathematics; uni: university; bio: biography
`;

/** Shell commands, read as such only at the start of a query: elsewhere a cat is an animal. */
export const COMMANDS = `
mkdir: create directory; rmdir: delete directory; ls: list directory; cat: read file; mv: move file; cp: copy file;
rm: delete file; touch: create file; pwd: current directory; grep: search text; sed: edit file; chmod: file permission;
stat: file info; du: directory size; ps: list process; curl: http request; wget: download url
`;
