import * as z from 'zod';

export const Page = z.object({
  url: z.string(),
  status: z.number(),
  title: z.string(),
  text: z.string(),
  links: z.array(z.string()),
  tables: z.array(z.array(z.array(z.string()))),
  jsonLd: z.array(z.any()),
  microdata: z.array(z.any()),
  meta: z.record(z.string(), z.string()),
  json: z.any().optional(),
  matches: z.array(z.string()).optional(),
  note: z.string().optional(),
});
export type Page = z.infer<typeof Page>;

/** What a reply's body gives. */
export type Content = Omit<Page, 'url' | 'status'>;

export interface PageRequest {
  url: string;
  body: Uint8Array;
  contentType: string;
  selection: Selection;
}

export interface Selection {
  select?: string | undefined;
  attribute?: string | undefined;
}
