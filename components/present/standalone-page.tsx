import type { ReactNode } from "react";
import type { ChartData } from "@/components/charts/chart-data";
import { Chart } from "@/components/charts/chart-frame";

interface StandalonePageProps {
  title: string;
  kind: "report" | "decision";

  className?: string;
  children: ReactNode;
}

const PHONE_CHART_WIDTH = 330;
const CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** Matches the theme's and the slides' style sheets but not the editor's, which is large and unused in a report. */
const REPORT_STYLESHEET_PATTERN = /--color-surface:|\.slide\b|\.diagram\b/;

/**
 * The page's styles, so that the report looks like Present. `@font-face` rules are removed because they would cause
 * requests.
 */
async function fetchPageStyles(): Promise<string> {
  const links = [...document.querySelectorAll<HTMLLinkElement>("link[rel=stylesheet]")];
  const sheets = await Promise.all(links.map(async ({ href }) => (await fetch(href)).text()));
  // The static build has inline style sheets instead.
  const inlineSheets = [...document.querySelectorAll("style")].map(({ textContent }) => textContent);
  return [...sheets, ...inlineSheets]
    .filter((sheet) => REPORT_STYLESHEET_PATTERN.test(sheet))
    .join("\n")
    .replace(/@font-face\s*\{[^}]*\}|\/\*[^!][^]*?\*\//g, "");
}

function StandalonePage({
  title,
  kind,
  styles,
  className,
  children,
}: StandalonePageProps & { styles: string }): ReactNode {
  return (
    <html lang="en" className={className}>
      <meta charSet="utf-8" />
      <meta httpEquiv="Content-Security-Policy" content={CONTENT_SECURITY_POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>{`${title} · Deferlab ${kind}`}</title>
      <style href={kind} precedence="default">
        {styles}
      </style>
      <body>
        <main>{children}</main>
      </body>
    </html>
  );
}

/** Returns one self-contained HTML file, with no scripts or external resources. */
export async function renderStandalonePage(page: StandalonePageProps): Promise<string> {
  const [styles, { renderToStaticMarkup }] = await Promise.all([fetchPageStyles(), import("react-dom/server")]);
  return `<!doctype html>\n${renderToStaticMarkup(<StandalonePage {...page} styles={styles} />)}\n`;
}

/** A downloaded page has no script to measure the screen, so the chart is rendered at a wide and a phone's width. */
export function StaticChart({ data, width = 640 }: { data: ChartData; width?: number }): ReactNode {
  return (
    <div className="[&_svg]:h-auto [&_svg]:w-full">
      <div className="max-sm:hidden">
        <Chart data={data} width={width} />
      </div>
      <div className="sm:hidden">
        <Chart data={data} width={PHONE_CHART_WIDTH} />
      </div>
    </div>
  );
}
