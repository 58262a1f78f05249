import type { JSX } from "preact";

export function PeoplePage(): JSX.Element {
  return <div />;
}
