import type { Metadata } from "next";

export { SearchLabPage as default } from "@/components/search-lab/search-lab-page";

export const metadata: Metadata = { title: "Search lab" };
