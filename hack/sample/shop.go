package sample

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// WriteShop writes the files of docs/walkthrough.md. Their dates are fixed, so that everyone gets the lists that it shows.
func WriteShop(folder string) error {
	nextDay := Events(1, 3000, time.Date(2025, time.July, 2, 0, 0, 0, 0, time.UTC))
	today, _, _ := bytes.Cut(nextDay, []byte("2025-06-30"))
	write := func(name string, content []byte) error {
		return os.WriteFile(filepath.Join(folder, name), content, 0o644)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return errors.Join(write("orders.csv", today), write("orders-next-day.csv", nextDay), write("products.csv", ShopCatalog()))
}
