import type { Metadata } from "next";

export const metadata: Metadata = { title: "Record" };

export { RecordPage as default } from "@/components/record/record-page";
