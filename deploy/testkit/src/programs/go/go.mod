module example.test/hot

go 1.21
