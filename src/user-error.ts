import { sentences, type Text } from "./text.js";

/** A request that cannot be met. Nothing was changed, and the text tells a person what to do instead. */
export class UserError extends Error {
  readonly text: Text;

  constructor(...texts: (Text | null)[]) {
    const text = sentences(...texts);
    super(text.en);
    this.text = text;
  }
}
