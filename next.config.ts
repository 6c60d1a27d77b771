import type { NextConfig } from "next";
import { buildContentSecurityPolicy } from "./lib/server/http/page-policy";

const config: NextConfig = {
  output: "standalone",
  outputFileTracingRoot: import.meta.dirname,
  // A custom server uses Next's configuration loader, which resolves these modules without running them. The pattern
  // omits webpack's 2.6 MB bundle5.js.
  outputFileTracingIncludes: {
    "/api/health": ["node_modules/next/dist/compiled/{webpack/[!b]*,@babel/runtime/package.json}"],
  },
  outputFileTracingExcludes: {
    "*": ["node_modules/sharp/**", "node_modules/@img/**", "node_modules/typescript/**"],
  },
  // The image route would fetch an address that a request names.
  images: { unoptimized: true },
  allowedDevOrigins: ["127.0.0.1"],
  agentRules: false,
  devIndicators: false,
  poweredByHeader: false,
  // `npm run typecheck` does this; a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    agentUpgrade: false,
    isrFlushToDisk: false,
    // A worker downloads its chunks one after another, so each small chunk would cost it a round trip.
    turbopackChunking: { minChunkSize: 100_000, maxMergeChunkSize: 150_000 },
    // Source maps are not shipped.
    turbopackSourceMaps: process.env.NODE_ENV !== "production",
  },
  turbopack: {
    // Only the browser runs these modules. Read as text on the server, they do not pull Monaco and the engine into it.
    rules: {
      "{monaco-json-editor.tsx,json-diff.tsx,engine.worker.ts}": { condition: { not: "browser" }, type: "text" },
    },
  },
  // A browser requests this whenever the page briefly has no icon link, such as during back navigation.
  rewrites: async () => [{ source: "/favicon.ico", destination: "/icon.svg" }],
  headers: async () => [
    {
      // Static files too: a worker takes its policy from its own response.
      source: "/:path*",
      headers: [
        { key: "content-security-policy", value: buildContentSecurityPolicy() },
        { key: "x-content-type-options", value: "nosniff" },
        { key: "x-frame-options", value: "DENY" },
        { key: "referrer-policy", value: "no-referrer" },
        { key: "permissions-policy", value: "camera=(), microphone=(), geolocation=()" },
      ],
    },
    // What these routes return was written by an endpoint or a link's author, and must never run as a page.
    { source: "/api/:path*", headers: [{ key: "content-security-policy", value: "default-src 'none'; sandbox" }] },
  ],
};

export default config;
