export { PlaygroundPage as default } from "@/components/shell/playground-page";
