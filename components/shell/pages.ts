/**
 * The app's pages, in navigation order. Each has a route in `app` and a component in `site/site-app.tsx`. `stage` is the
 * main page of the stage that it belongs to.
 */
export const PAGES = [
  { href: "/", label: "Playground", stage: "/" },
  { href: "/decide", label: "Decide", stage: "/decide" },
  { href: "/search", label: "Search lab", stage: "/decide" },
  { href: "/models", label: "Model support", stage: "/decide" },
  { href: "/record", label: "Record", stage: "/record" },
] as const;

export type PagePath = (typeof PAGES)[number]["href"];
