import { downloadFile } from "@/components/ui/file-button";
import type { ChartData } from "./chart-data";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const MARGIN = 16;
const CAPTION_HEIGHT = 42;
const LINE_HEIGHT = 15;
const CHARACTER_WIDTH = 6;
const PNG_SCALE = 2;

function createSvgElement(name: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const svgElement = document.createElementNS(SVG_NAMESPACE, name);
  for (const [key, value] of Object.entries(attributes)) svgElement.setAttribute(key, String(value));
  svgElement.textContent = text;
  return svgElement;
}

/** Clones the children of `chart` with their computed colors as attributes, because a saved file has no style sheet. */
function cloneWithInlineColors(chart: SVGSVGElement): Element[] {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  const originals = chart.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((part, index) => {
    const { fill, stroke } = getComputedStyle(originals[index] as Element);
    if (!fill.startsWith("url(")) part.setAttribute("fill", fill);
    part.setAttribute("stroke", stroke);
    for (const name of ["class", "style", "tabindex", "role", "data-mark"]) part.removeAttribute(name);
  });
  return [...copy.children];
}

function writeSvg(chart: SVGSVGElement, { title, source, basis = "" }: ChartData): string {
  const width = chart.viewBox.baseVal.width + 2 * MARGIN;
  const footerTop = chart.viewBox.baseVal.height + CAPTION_HEIGHT + MARGIN;
  const lines =
    basis.match(new RegExp(`\\S.{0,${Math.floor((width - 2 * MARGIN) / CHARACTER_WIDTH)}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const height = footerTop + lines.length * LINE_HEIGHT + MARGIN;
  const bodyStyle = getComputedStyle(document.body);
  const font = { "font-family": "Inter, system-ui, sans-serif", "font-size": 11 };
  const file = createSvgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font });
  const plot = createSvgElement("g", { transform: `translate(${MARGIN} ${MARGIN + CAPTION_HEIGHT})` });
  plot.append(...cloneWithInlineColors(chart));
  file.append(
    createSvgElement("title", {}, title),
    createSvgElement("rect", { width, height, fill: bodyStyle.backgroundColor }),
    createSvgElement(
      "text",
      { x: MARGIN, y: MARGIN + 11, fill: bodyStyle.color, "font-size": 13, "font-weight": 600 },
      title,
    ),
    createSvgElement("text", { x: MARGIN, y: MARGIN + 28, fill: getComputedStyle(chart).fill }, source),
    plot,
    ...lines.map((line, index) =>
      createSvgElement(
        "text",
        { x: MARGIN, y: footerTop + (index + 1) * LINE_HEIGHT, fill: getComputedStyle(chart).fill },
        line,
      ),
    ),
  );
  return new XMLSerializer().serializeToString(file);
}

async function toPng(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** Downloads `chart` as rendered, with its title and source above it. */
export async function saveChart(chart: SVGSVGElement, data: ChartData, format: "png" | "svg"): Promise<void> {
  const svg = writeSvg(chart, data);
  const name = `${data.title.toLowerCase().replace(/\W+/g, "-")}.${format}`;
  if (format === "svg") downloadFile(name, svg, "image/svg+xml");
  else downloadFile(name, await toPng(svg), "image/png");
}
