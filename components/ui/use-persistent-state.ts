import { create } from "zustand";
import { usePlayground } from "@/lib/browser/persistence/playground-store";

const useValues = create<Record<string, unknown>>(() => ({}));

usePlayground.subscribe((state, previous) => state.opened !== previous.opened && useValues.setState({}, true));

/**
 * `useState` for input that is not yet in the document. The value survives a change of tab or page, and is cleared when
 * another playground opens. Until it is set, it follows `initial`.
 */
export function usePersistentState<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const stored = useValues((values) => values[key]) as Value | undefined;
  return [stored ?? initial, (value) => useValues.setState({ [key]: value })];
}
