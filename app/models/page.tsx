import type { Metadata } from "next";

export const metadata: Metadata = { title: "Model support" };

export { ModelSupportPage as default } from "@/components/probe/model-support-page";
