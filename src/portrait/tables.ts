export type PortraitTables = object;
