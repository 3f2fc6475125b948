package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
)

// statementSize is where an INSERT ends, with the row that passes it.
const statementSize = 1 << 20

// rowsHeader has a server take rows as they are.
const rowsHeader = "SET NAMES utf8mb4; SET time_zone = '+00:00', sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', foreign_key_checks = 0, unique_checks = 0;\n"

var (
	numberTypes = []string{"tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "float", "double", "year"}
	timeTypes   = []string{"date", "datetime", "timestamp", "time"}
)

type table struct{ database, name string }

func (t table) String() string { return sqlName(t.database) + "." + sqlName(t.name) }

type column struct{ name, kind string }

// selected keeps every digit. mysqldump does not write the rows because it rounds a FLOAT to six.
func (c column) selected() string {
	if c.kind == "float" {
		return "CAST(" + sqlName(c.name) + " AS DOUBLE)"
	}
	return sqlName(c.name)
}

// appendValue writes text as the bytes that the column holds, so that no character set comes between.
func (c column) appendValue(to, value []byte) []byte {
	switch {
	case value == nil:
		return append(to, "NULL"...)
	case slices.Contains(numberTypes, c.kind):
		return append(to, value...)
	case slices.Contains(timeTypes, c.kind):
		return append(to, sqlLiteral(string(value))...)
	case c.kind == "json":
		return append(hex.AppendEncode(append(to, "CONVERT(X'"...), value), "' USING utf8mb4)"...)
	default:
		return append(hex.AppendEncode(append(to, "X'"...), value), '\'')
	}
}

// snapshot reads tables as of one moment. Nobody can redefine one until it has been written.
type snapshot struct {
	*session
	tables []table
}

// hold follows the start of the session's transaction.
func (s *snapshot) hold(ctx context.Context, databases []string) error {
	for _, database := range databases {
		names, err := s.column(ctx, "SELECT table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE' AND table_schema = "+sqlLiteral(database), "")
		if err != nil {
			return err
		}
		for _, name := range names {
			next := table{database, name}
			if _, err := s.ExecContext(ctx, fmt.Sprintf("SAVEPOINT s%d; SELECT 1 FROM %s LIMIT 0", len(s.tables), next)); err != nil {
				return err
			}
			s.tables = append(s.tables, next)
		}
	}
	return nil
}

// writeRows goes backwards, as a savepoint lets go of the tables after it.
func (s *snapshot) writeRows(ctx context.Context, to io.Writer, into func(table) string) error {
	_, err := io.WriteString(to, rowsHeader)
	for i := len(s.tables) - 1; i >= 0 && err == nil; i-- {
		if err := s.writeTable(ctx, to, s.tables[i], into(s.tables[i])); err != nil {
			return fmt.Errorf("reading %s: %w", s.tables[i], err)
		}
		_, err = s.ExecContext(ctx, fmt.Sprintf("SET character_set_results = utf8mb4; ROLLBACK TO SAVEPOINT s%d", i))
	}
	return err
}

// storedColumns leaves out those that are generated.
func (s *snapshot) storedColumns(ctx context.Context, of table) (columns []column, err error) {
	listed, err := s.column(ctx, "SELECT concat(data_type, ' ', column_name) FROM information_schema.columns WHERE generation_expression = '' AND table_schema = "+
		sqlLiteral(of.database)+" AND table_name = "+sqlLiteral(of.name)+" ORDER BY ordinal_position", "")
	for _, entry := range listed {
		kind, name, _ := strings.Cut(entry, " ")
		columns = append(columns, column{name, kind})
	}
	return columns, err
}

func (s *snapshot) writeTable(ctx context.Context, to io.Writer, from table, into string) error {
	columns, err := s.storedColumns(ctx, from)
	if err != nil {
		return err
	}
	// The constant is for a table that stores no column.
	names, selected, values, targets := []string{}, []string{"1"}, make([]sql.RawBytes, len(columns)), []any{new(sql.RawBytes)}
	for i, c := range columns {
		names, selected, targets = append(names, sqlName(c.name)), append(selected, c.selected()), append(targets, &values[i])
	}
	if _, err := s.ExecContext(ctx, "SET character_set_results = binary"); err != nil {
		return err
	}
	rows, err := s.QueryContext(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+from.String())
	if err != nil {
		return err
	}
	defer rows.Close()
	statement := insert{to: to, head: "INSERT INTO " + into + " (" + strings.Join(names, ", ") + ") VALUES "}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := statement.add(columns, values); err != nil {
			return err
		}
	}
	return cmp.Or(rows.Err(), statement.end())
}

// insert writes one statement after another.
type insert struct {
	to   io.Writer
	head string
	text []byte
}

func (s *insert) add(columns []column, values []sql.RawBytes) error {
	if len(s.text) == 0 {
		s.text = append(s.text, s.head...)
	} else {
		s.text = append(s.text, ',')
	}
	s.text = append(s.text, '(')
	for i, c := range columns {
		if i > 0 {
			s.text = append(s.text, ',')
		}
		s.text = c.appendValue(s.text, values[i])
	}
	if s.text = append(s.text, ')'); len(s.text) < statementSize {
		return nil
	}
	return s.end()
}

func (s *insert) end() (err error) {
	if len(s.text) > 0 {
		_, err = s.to.Write(append(s.text, ";\n"...))
	}
	s.text = s.text[:0]
	return err
}
