volatile long sum;

void spin(long millions) {
  for (long turn = 0; turn < millions * 1000000; turn++) sum += turn;
}
