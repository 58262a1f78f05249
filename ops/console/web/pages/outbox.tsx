import type { JSX } from "preact";

export function OutboxPage(): JSX.Element {
  return <div />;
}
