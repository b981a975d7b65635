<?php
// As under php-fpm: a master sets the JIT up and leaves, a first worker compiles the code, and a second only runs it.
function churn($turns) {
    $state = 7;
    for ($turn = 0; $turn < $turns; $turn++) $state = ($state * 33 + $turn) % 999331;
    return $state;
}

fwrite(STDERR, 'master ' . getmypid() . "\n");
if (pcntl_fork() > 0) exit;
// Long enough for the master's end to be noticed before there is any code.
usleep(500000);
if (pcntl_fork() == 0) exit(churn(10000) < 0);
pcntl_wait($status);
fwrite(STDERR, 'worker ' . getmypid() . "\n");
for ($round = 0; $round < $argv[1]; $round++) churn(1000000);
