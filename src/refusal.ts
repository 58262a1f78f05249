/** A request that cannot be met. Nothing was changed, and the message tells a person what to do instead. */
export class Refusal extends Error {}
