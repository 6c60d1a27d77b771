import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DecidePage } from "@/components/decide/decide-page";

export const metadata: Metadata = { title: "Decide" };

export default function ComparePage(): ReactNode {
  return <DecidePage startsAtMeasure />;
}
