import { InvalidArgumentError } from "commander";

export function toNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Write a number, as the list shows it.");
  return Number(text);
}
