import type { Metadata } from "next";

export const metadata: Metadata = { title: "Decide" };

export { DecidePage as default } from "@/components/decide/decide-page";
