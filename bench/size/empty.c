/* SPDX-License-Identifier: MIT */
/* What the other programs here are measured against: start-up code alone. */
int main(void) { return 0; }
