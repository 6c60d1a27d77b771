// Page startup reads the short link ID from the URL, opens the link, and resets the URL to "/".
export { PlaygroundPage as default } from "@/components/shell/playground-page";
