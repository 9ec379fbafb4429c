use serde_json::json;

use super::{Run, case, fields, import};
use crate::workspace::Workspace;

#[test]
fn owners_come_from_a_rule_a_property_or_codeowners_and_events_and_queries_know_them() {
    let workspace = Workspace::new().with_git();
    workspace.write("api/src/test/java/com/shop/CartTest.java", "");
    workspace.write(
        ".github/CODEOWNERS",
        "/api/ @shop/api\n/tests/pay/ @shop/pay @shop/risk\n*.spec.ts @shop/web\n",
    );
    workspace.write("driftbook.toml", "[owners]\n\"*slow*\" = \"Speed team\"\n");
    workspace.git(&["init", "--quiet"]);
    workspace.git(&["add", "api"]);
    let cases = |day| {
        [
            case("com.shop.CartTest", "adds", 1.0, (day >= 30).then_some("no")),
            case("tests.pay.test_card.TestRefund", "test_full", 2.0, None),
            case("tests.pay.test_card", "test_slow", 3.0, None),
            case("", "opens", 4.0, None)
                .replace(" time", " file=\"/home/ci/app/e2e/a.spec.ts\" time"),
            case("tests.pay.test_card", "test_lent", 5.0, None).replace(
                "</",
                "<properties><property name=\"Team\" value=\"@shop/bank\"/></properties></",
            ),
            case("misc", "stray", 6.0, None),
        ]
    };
    import(&workspace, (0..37).map(|day| Run::daily("unit", day, cases(day))));
    assert_eq!(
        fields(&workspace.sql("FROM test_owners ORDER BY test"), "test owners named_by"),
        json!([
            ["adds", ["@shop/api"], "codeowners"],
            ["opens", ["@shop/web"], "codeowners"],
            ["test_full", ["@shop/pay", "@shop/risk"], "codeowners"],
            ["test_lent", ["@shop/bank"], "property"],
            ["test_slow", ["Speed team"], "rule"]
        ])
    );
    assert_eq!(
        fields(&workspace.json("findings --owner shop/api")["events"], "title owners"),
        json!([["adds began to fail", ["@shop/api"]]])
    );
    assert_eq!(workspace.json("findings --owner @shop/web")["events"], json!([]));
    workspace.line("scan --format md").says("**Owner:** @&#8288;shop/api");
    assert_eq!(workspace.value("SELECT owners FROM findings"), json!(["@shop/api"]));
    let owners = workspace.json("query run tests/owners -p days=2");
    assert_eq!(
        fields(&owners, "owner failures minutes").as_array().unwrap()[..2],
        [json!(["@shop/api", 2, 0.03]), json!([null, 0, 0.2])]
    );
    assert_eq!(
        fields(&workspace.json("query run tests/slowest -p owner=@shop/risk"), "test"),
        json!([["test_full"]])
    );

    workspace.write(".github/CODEOWNERS", "/api/ @shop/core\n");
    assert_eq!(workspace.json("findings")["findings"][0]["owners"], json!(["@shop/core"]));
}
