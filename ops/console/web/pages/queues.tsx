import type { JSX } from "preact";

export function QueuesPage(): JSX.Element {
  return <div />;
}
