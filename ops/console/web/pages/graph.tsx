import type { JSX } from "preact";

export function GraphPage(): JSX.Element {
  return <div />;
}
