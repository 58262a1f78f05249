import type { JSX } from "preact";

export function ConversationsPage(): JSX.Element {
  return <div />;
}
