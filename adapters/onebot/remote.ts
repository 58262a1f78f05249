import type { Dialect } from "./dialect.js";
import type { Link } from "./link.js";

/** The implementation at the other end of a link, once it is known who and what it is. */
export interface Remote {
  link: Link;
  dialect: Dialect;
  /** The account's QQ number and nickname. */
  self: string;
  nickname: string;
}
