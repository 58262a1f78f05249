import type { JSX } from "preact";

export function MemoryPage(): JSX.Element {
  return <div />;
}
