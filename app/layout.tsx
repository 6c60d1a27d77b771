import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2";
import mono from "@fontsource-variable/jetbrains-mono/files/jetbrains-mono-latin-wght-normal.woff2";
import type { Metadata, Viewport } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { THEME_SCRIPT } from "@/components/shell/theme-script";

import "./globals.css";

const description = "Step through deferred tool loading on your own catalog, and see what it does to tokens and cost.";

export const metadata: Metadata = {
  title: { default: "Deferlab: a playground for deferred tool loading", template: "%s · Deferlab" },
  description,
  openGraph: { title: "Deferlab", description, siteName: "Deferlab", type: "website" },
  twitter: { card: "summary_large_image" },
};

export const viewport: Viewport = { width: "device-width", initialScale: 1, colorScheme: "light dark" };

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const nonce = (await headers()).get("x-nonce") ?? undefined;
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        {/* Fonts that came after the first paint would shift the page. */}
        {[inter, mono].map((font) => (
          <link key={font} rel="preload" href={font} as="font" type="font/woff2" crossOrigin="" />
        ))}
        <script nonce={nonce} suppressHydrationWarning dangerouslySetInnerHTML={{ __html: THEME_SCRIPT }} />
        {/* Not in `metadata`, which would fix the build machine's address into a page that is served anywhere. */}
        <meta property="og:image" content="/screenshot.png" />
      </head>
      <body>
        <Shell>{children}</Shell>
      </body>
    </html>
  );
}
