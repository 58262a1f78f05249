export type SenseTables = object;
