import type { Table } from '../table.ts';
import { pack } from './archive.ts';
import { FORMATS, MAIN, PROLOG, relationTag, sheetTag, sheetXml, TYPES, typeTag } from './markup.ts';

/** The style of a new workbook's header row. */
const BOLD = '1';

const font = (weight: string): string => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;
const format = (fontId: number): string => `<xf numFmtId="0" fontId="${fontId}" fillId="0" borderId="0"`;

const STYLES =
  `${PROLOG}<styleSheet ${MAIN}><fonts count="2">${font('')}${font('<b/>')}</fonts>` +
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>' +
  `<cellStyleXfs count="1">${format(0)}/></cellStyleXfs>` +
  `<cellXfs count="2">${format(0)} xfId="0"/>${format(1)} xfId="0" applyFont="1"/></cellXfs>` +
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>';

/** Every part of a workbook with one sheet. */
export function workbookParts(name: string, sheet: string): Record<string, string> {
  const relations = (...tags: string[]): string =>
    `${PROLOG}<Relationships xmlns="${FORMATS}/package/2006/relationships">${tags.join('')}</Relationships>`;
  return {
    '[Content_Types].xml':
      `${PROLOG}<Types xmlns="${FORMATS}/package/2006/content-types">` +
      `<Default Extension="rels" ContentType="${TYPES}-package.relationships+xml"/>` +
      `<Default Extension="xml" ContentType="application/xml"/>${typeTag('xl/workbook.xml', 'sheet.main')}` +
      `${typeTag('xl/styles.xml', 'styles')}${typeTag('xl/worksheets/sheet1.xml', 'worksheet')}</Types>`,
    '_rels/.rels': relations(relationTag('rId1', 'officeDocument', 'xl/workbook.xml')),
    'xl/workbook.xml': `${PROLOG}<workbook ${MAIN}><bookViews><workbookView/></bookViews><sheets>${sheetTag(name, 1, 'rId1')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations(
      relationTag('rId1', 'worksheet', 'worksheets/sheet1.xml'),
      relationTag('rId2', 'styles', 'styles.xml'),
    ),
    'xl/styles.xml': STYLES,
    'xl/worksheets/sheet1.xml': sheet,
  };
}

export function newWorkbook(table: Table, sheet = 'Sheet1'): Uint8Array {
  const parts = Object.entries(workbookParts(sheet, sheetXml(table, { headerStyle: BOLD })));
  return pack(parts.map(([path, xml]) => [path, Buffer.from(xml)]));
}
