import { expect, it } from 'vitest';
import { compareQuantities, formatCpu, formatMemory, parseQuantity } from './quantity';

it.each([
  ['250m', 0.25],
  ['.5', 0.5],
  [2, 2],
  ['1.5Gi', 1610612736],
  ['1k', 1000],
  ['12e3', 12000],
  ['1E', 1e18],
  ['1E2', 100],
  ['-1', -1],
  ['0.1n', 1e-9],
])('reads %s', (text, value) => {
  expect(parseQuantity(text)).toBe(value);
});

it.each(['', '.', 'Gi', '1K', '1gi', '1 Gi', '1GB', '10%', null, true])('refuses %j', (value) => {
  expect(parseQuantity(value)).toBeUndefined();
  expect(compareQuantities(value, '1')).toBeUndefined();
});

it.each([
  ['1000m', 1, 0],
  ['3072Mi', '3Gi', 0],
  [0.1, '100m', 0],
  ['1G', '1Gi', -1],
  ['9007199254740993', '9007199254740992', 1],
])('orders %s against %s', (a, b, order) => {
  expect(compareQuantities(a, b)).toBe(order);
});

it('writes cores, never rounding use down to nothing', () => {
  expect([0, 0.0001, 0.25, 0.9999, 1.5].map(formatCpu)).toEqual(['0', '1m', '250m', '1', '1.5']);
});

it('writes bytes in the largest unit', () => {
  expect([0, 1023, 1024, 2 ** 20 - 1, 2 ** 29, 1.5 * 2 ** 30].map(formatMemory)).toEqual([
    '0',
    '1023',
    '1Ki',
    '1Mi',
    '512Mi',
    '1.5Gi',
  ]);
});
