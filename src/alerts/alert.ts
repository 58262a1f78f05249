/** Something that only the operator can put right. It is told once per `cause`, until that cause clears. */
export interface Alert {
  cause: string;
  problem: string;
  fix: string;
}
